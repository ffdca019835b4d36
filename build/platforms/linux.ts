/** Lets an x64 Debian machine run the other Linux builds, however they are started: by a test, a client or a hook. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { withScratch } from "../../src/lib/scratch.ts";
import { shellQuote } from "../../src/lib/text.ts";
import { ROOT } from "../compile.ts";
import type { Target } from "../release/targets.ts";

/** Where Debian's libc6-arm64-cross puts the ARM glibc. */
const ARM_GLIBC = "/usr/aarch64-linux-gnu";

/** Tells the kernel that a file with 0xb7 at byte 18, where ELF names the CPU, is for the program that follows. */
const ARM_FORMAT = String.raw`:arm64:M:18:\xb7\x00::`;

/** The run has a user, mount and network namespace of its own, so nothing on the machine changes. It needs Linux 6.7. */
export function testOnLinux(binary: string, args: string[], target: Target): Promise<boolean> {
  return withScratch(async ({ folder }) => {
    const setUp = target.includes("arm64")
      ? prepareQemu(folder, target.endsWith("musl") ? await unpackArmMusl(folder) : ARM_GLIBC)
      : await prepareMusl(folder);
    const script = `ip link set lo up && ${setUp} && exec "$@"`;
    const env = { PATH: `${Bun.env.PATH}:/usr/sbin`, HOME: folder, TOKEN_OPTIMIZER_BINARY: binary };
    const command = ["unshare", "-rmn", "sh", "-c", script, "sh", process.execPath, ...args];
    return (await Bun.spawn(command, { cwd: ROOT, env, stdout: "inherit" }).exited) === 0;
  });
}

/** Returns the shell command after which every ARM program starts in QEMU, with its libraries from `system`. */
function prepareQemu(folder: string, system: string): string {
  const [emulator, formats] = [join(folder, "emulate"), join(folder, "formats")];
  writeFileSync(emulator, `#!/bin/sh\nexec /usr/bin/qemu-aarch64 -L ${shellQuote(system)} "$@"\n`, { mode: 0o755 });
  mkdirSync(formats);
  const register = `printf %s ${shellQuote(`${ARM_FORMAT}${emulator}:`)} >${shellQuote(join(formats, "register"))}`;
  return `mount -t binfmt_misc none ${shellQuote(formats)} && ${register}`;
}

/** Returns the shell command after which musl's loader finds a C++ library. */
async function prepareMusl(folder: string): Promise<string> {
  await buildCppLibrary("gcc", folder);
  const searchPath = join(folder, "search-path");
  writeFileSync(searchPath, folder);
  return `mount --bind ${shellQuote(searchPath)} /etc/ld-musl-x86_64.path`;
}

/** Debian has no cross package of musl, so the ARM one is fetched with package lists of its own. Returns its root. */
async function unpackArmMusl(folder: string): Promise<string> {
  const [lists, system] = [join(folder, "lists"), join(folder, "system")];
  mkdirSync(join(lists, "partial"), { recursive: true });
  const options = Object.entries({
    "APT::Architecture": "arm64",
    "APT::Architectures": "arm64",
    "Dir::State::Lists": lists,
    "Dir::State::Status": "/dev/null",
    "Dir::Cache": folder,
  }).map(([name, value]) => `-o=${name}=${value}`);
  await runOrExplain($`apt-get ${options} update && apt-get ${options} download musl`.cwd(folder));
  await runOrExplain($`dpkg-deb --extract musl_*.deb ${system}`.cwd(folder));
  await buildCppLibrary("aarch64-linux-gnu-gcc", join(system, "lib/aarch64-linux-musl"));
  return system;
}

/** Builds a libstdc++ for musl from GCC's static one and the symbols that musl lacks, since Debian has none. */
function buildCppLibrary(compiler: string, folder: string): Promise<void> {
  const whole = ["-Wl,--whole-archive", "-l:libstdc++.a", "-Wl,--no-whole-archive", "-lgcc_eh", "-lgcc"];
  const [source, library] = [join(import.meta.dir, "musl-gaps.c"), join(folder, "libstdc++.so.6")];
  return runOrExplain($`${compiler} -shared -fPIC -nostdlib -o ${library} ${source} ${whole}`);
}

async function runOrExplain(command: $.ShellPromise): Promise<void> {
  const { exitCode, stderr } = await command.quiet().nothrow();
  if (exitCode !== 0) throw new Error(`${stderr}`);
}

/** install.sh, on a release that is packed from the binary under test, or from scripts that stand in for one. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { platform } from "node:os";
import { join } from "node:path";
import { pack } from "../../build/release/pack.ts";
import { archiveName, TARGETS } from "../../build/release/targets.ts";
import { version } from "../../package.json";
import { run } from "../../src/lib/scratch.ts";
import { BINARY, lines, Repo, SCRATCH } from "../support/repo.ts";

/** Node and `uname` see the real system, also under test/as-macos.sh. */
const HOST = `${platform()}-${process.arch}`;
const SERVED = join(SCRATCH, "served");
const SCRIPT = join(import.meta.dir, "../../install.sh");
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch({ url }) {
    const path = join(SERVED, new URL(url).pathname);
    return fs.existsSync(path) ? new Response(Bun.file(path)) : new Response("", { status: 404 });
  },
});
const ORIGIN = `http://127.0.0.1:${server.port}`;

/** Each target's binary is a script that prints what `says` gives for it. */
function packScripts(name, says) {
  const binaries = TARGETS.map((target) => {
    fs.writeFileSync(join(SCRATCH, target), `#!/bin/sh\n${says(target)}\n`);
    return [target, join(SCRATCH, target)];
  });
  return pack(join(SERVED, name), new Map(binaries), {});
}

/** A home with no binary, and nothing in the environment but the system's tools. */
function machine() {
  const repo = new Repo({ "big.txt": lines(600) });
  fs.rmSync(join(repo.home, ".local"), { recursive: true });
  const tools = join(repo.folder, "tools");
  const env = { HOME: repo.home, TMPDIR: repo.path("tmp"), PATH: `${tools}:/usr/bin:/bin` };
  repo.write({ "tmp/": "", "../tools/": "" });
  const sh = (command) => run(["/bin/sh", "-c", command], { cwd: repo.root, env, timeoutSeconds: 100 });
  return {
    repo,
    sh,
    install: (args) => sh(`sh '${SCRIPT}' ${args}`),
    installed: async () => (await sh('"$HOME/.local/bin/token-optimizer" --version')).stdout.trim(),
    fake: (name, body) => fs.writeFileSync(join(tools, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 }),
  };
}

beforeAll(async () => {
  await pack(join(SERVED, `v${version}`), new Map([[HOST, BINARY]]), { baseUrl: `${ORIGIN}/v${version}` });
  await packScripts("v0.0.1", () => "echo 0.0.1");
  await packScripts("names", (target) => `echo ${target}`);
  await packScripts("broken", () => "exit 127");
});
afterAll(() => server.stop(true));

test.each([
  ["curl", `curl -fsSL ${ORIGIN}/v${version}/install.sh | sh`],
  ["a copied folder", `sh '${SERVED}/v${version}/install.sh'`],
])("from %s, it upgrades, and a hook that was set up before then works", async (_source, command) => {
  const { repo, sh, install, installed } = machine();
  await install(`--from '${SERVED}/v0.0.1'`);
  expect(await sh(command)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/in place of 0\.0\.1.*export PATH=/s),
  });
  await sh('"$HOME/.local/bin/token-optimizer" setup --client claude');
  await sh(command);
  repo.write({ payload: JSON.stringify(repo.payload("Read", { file_path: "big.txt" })) });
  await sh(`{ ${repo.json(".claude/settings.json").hooks.PreToolUse[0].hooks[0].command}\n} < payload`);
  expect([await installed(), repo.outcomes()]).toEqual([version, ["would_redirect full_file_read"]]);
  expect([fs.readdirSync(repo.bin), fs.readdirSync(repo.path("tmp"))]).toEqual([["token-optimizer"], []]);
});

test("--version finds an older release, --prefix takes any folder, and --uninstall removes it", async () => {
  const { repo, sh, install } = machine();
  const prefix = `--prefix "it's a dir"`;
  const { stdout } = await sh(`curl -fsSL ${ORIGIN}/v${version}/install.sh | sh -s -- --version v0.0.1 ${prefix}`);
  expect((await sh(`${stdout.match(/export .*/)[0]}; token-optimizer`)).stdout).toBe("0.0.1\n");
  expect((await install(`--uninstall ${prefix}`)).exitCode).toBe(0);
  expect(fs.readdirSync(repo.path("it's a dir/bin"))).toEqual([]);
});

test.each([
  ["Linux", "x86_64", "ldd (GNU libc) 2.36", "linux-x64"],
  ["Linux", "aarch64", "musl libc (aarch64)", "linux-arm64-musl"],
  ["Darwin", "arm64", "", "darwin-arm64"],
])("%s on %s with %j gets %s", async (system, cpu, libc, target) => {
  const { fake, install, installed } = machine();
  fake("uname", `[ "$1" = -s ] && echo ${system} || echo ${cpu}`);
  fake("ldd", `echo '${libc}' >&2; exit 1`);
  await install(`--base-url=${ORIGIN}/names/`);
  expect(await installed()).toBe(target);
});

describe("the old binary stays", () => {
  const spoilt = (change) => (it) => {
    fs.cpSync(join(SERVED, "names"), it.repo.path("copy"), { recursive: true });
    change(it.repo);
    return "--from copy";
  };

  test.each([
    ["checksum", spoilt((repo) => fs.appendFileSync(repo.path(`copy/${archiveName(HOST)}`), "x"))],
    ["has no checksum", spoilt((repo) => repo.write({ "copy/SHA256SUMS": "" }))],
    [`has no ${archiveName(HOST)}`, spoilt((repo) => fs.rmSync(repo.path(`copy/${archiveName(HOST)}`)))],
    ["could not download", () => `--base-url ${ORIGIN}/nothing`],
    ["does not run here", () => `--from '${SERVED}/broken'`],
    ["version 9.9.9 was not found", () => `--base-url ${ORIGIN}/names --version 9.9.9`],
    ["unsupported system", ({ fake }) => fake("uname", "echo Plan9") ?? ""],
    ["unsupported CPU", ({ fake }) => fake("uname", '[ "$1" = -s ] && echo Linux || echo riscv64') ?? ""],
    ["needs a value", () => "--prefix --uninstall"],
    ["unknown option", () => "--unistall"],
  ])("after the error: %s", async (cause, prepare) => {
    const it = machine();
    await it.install(`--from '${SERVED}/v0.0.1'`);
    const { exitCode, stderr } = await it.install(prepare(it));
    expect([exitCode > 0, stderr]).toEqual([true, expect.stringContaining(cause)]);
    expect([await it.installed(), fs.readdirSync(it.repo.bin)]).toEqual(["0.0.1", ["token-optimizer"]]);
  });

  test("wherever the script is cut off", async () => {
    const { repo, sh, install } = machine();
    await install(`--from '${SERVED}/v0.0.1'`);
    const before = repo.snapshot();
    const { size } = fs.statSync(SCRIPT);
    const cuts = Array.from({ length: size - 2 }, (_, index) => index + 1).filter(
      (cut) => cut % 97 === 0 || cut > size - 30,
    );
    await sh(`for cut in ${cuts.join(" ")}; do head -c $cut '${SCRIPT}' | sh -s -- --from '${SERVED}/names'; done`);
    expect(repo.snapshot()).toEqual(before);
  });
});

test("checksums that Windows has saved are read", async () => {
  const { repo, install, installed } = machine();
  fs.cpSync(join(SERVED, "v0.0.1"), repo.path("copy"), { recursive: true });
  repo.edit(
    "copy/SHA256SUMS",
    (text) => `\uFEFF${text.replace(/^(\w+) {2}(.*)/gm, (_, sum, name) => `${sum.toUpperCase()} *${name}\r`)}`,
  );
  await install("--from copy");
  expect(await installed()).toBe("0.0.1");
});

test("it builds in a clone, but never when it is piped there", async () => {
  const { repo, sh, fake, installed } = machine();
  repo.write({
    "install.sh": fs.readFileSync(SCRIPT),
    "build/compile.ts": "",
    "package.json": '{"packageManager": "bun@1.5.0"}',
  });
  fake("npx", `[ "$2 $4" != "bun@1.5.0 build" ] || { mkdir dist; echo 'echo built' > dist/token-optimizer; }`);
  fake("bun", "echo 0.1.0");
  expect((await sh("cat install.sh | sh")).stderr).toContain("no download address");
  await sh("sh install.sh");
  expect(await installed()).toBe("built");
});

test("the formula has each archive's address and checksum, and an archive has the notices", async () => {
  const read = (name) => fs.readFileSync(join(SERVED, "names", name));
  const pairs = [...`${read("token-optimizer.rb")}`.matchAll(/url ".*\/(.*)"\n +sha256 "(.*)"/g)];
  expect(pairs).toHaveLength(4);
  for (const [, name, sum] of pairs) expect(Bun.SHA256.hash(read(name), "hex")).toBe(sum);
  const files = await new Bun.Archive(read(archiveName("linux-x64"))).files();
  expect(await files.get("THIRD-PARTY-NOTICES.txt").text()).toMatch(
    /JavaScriptCore.*web-tree-sitter.*tree-sitter-rust/s,
  );
});

/** Runs Bun for Windows under Debian's Wine 8, with the real Windows builds of the clients and of PowerShell. */
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { withScratch } from "../../src/lib/scratch.ts";
import { dependencies } from "../../test/e2e/package.json";
import { ROOT } from "../compile.ts";
import { installPackages, runtimeFor } from "../release/targets.ts";

const WINE_FOLDER = "/usr/lib/wine";
const DOWNLOADS = join(ROOT, "dist", "runtimes");
const POWERSHELL_VERSION = "7.5.4";

/** These would ask for a display, or offer to download something. */
const DISABLED = ["mshtml", "explorer.exe", "winedbg.exe", "winemenubuilder.exe"];

/** Makes a Windows 10 in the home folder, runs the arguments there, and ends all that is left of it. */
const SESSION = `
  ip link set lo up
  trap 'wineserver -k' EXIT
  wineserver -p
  WINEDLLOVERRIDES="mscoree=;$WINEDLLOVERRIDES" wine64 wineboot --init >/dev/null 2>&1
  wine64 winecfg -v win10
  cp "$HOME/gaps.dll" "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  wine64 "$@" 2>&1 | grep --line-buffered -v 'FS volume label and serial are not available'`;

/** PowerShell does nothing without a console, and Wine gives one only to a terminal or to a hidden, piped program. */
const WITH_CONSOLE = `
  const child = Bun.spawn([process.execPath, ...Bun.argv.slice(1)], { windowsHide: true, stderr: "pipe" });
  const forward = async (stream) => { for await (const chunk of stream) process.stdout.write(chunk); };
  await Promise.all([forward(child.stdout), forward(child.stderr)]);
  process.exit(await child.exited);`;

export function testUnderWine(binary: string, args: string[]): Promise<boolean> {
  return withScratch(async ({ home, repo }) => {
    const gaps = join(import.meta.dir, "wine-gaps.c");
    await $`x86_64-w64-mingw32-gcc -shared -O1 -o ${join(home, "gaps.dll")} ${gaps} -lntdll`;
    const env = {
      PATH: `${WINE_FOLDER}:/usr/bin:/bin:/usr/sbin`,
      HOME: home,
      USER: "Zoë Q",
      LANG: "C.UTF-8",
      WINEPREFIX: repo,
      WINEDEBUG: "-all",
      WINEDLLOVERRIDES: DISABLED.map((name) => `${name}=`).join(";"),
      WINEPATH: toWindowsPath(await installPowerShell()),
      TOKEN_OPTIMIZER_BINARY: toWindowsPath(binary),
      TOKEN_OPTIMIZER_CLIENTS: toWindowsPath(await installClients()),
      // The whole registry goes with the scratch folder.
      TOKEN_OPTIMIZER_MAY_EDIT_PATH: "1",
    };
    const { executablePath: bun } = await runtimeFor("windows-x64");
    const session = ["unshare", "-rn", "bash", "-eo", "pipefail", "-c", SESSION, "bash"];
    const command = [...session, bun, "-e", WITH_CONSOLE, ...args];
    return (await Bun.spawn(command, { cwd: ROOT, env, stdout: "inherit" }).exited) === 0;
  });
}

/**
 * Installs the versions that the other end-to-end tests use. Under Wine 8, Codex cannot start a session, and Copilot CLI
 * does not start at all.
 */
function installClients(): Promise<string> {
  const [claude, codex] = [dependencies["@anthropic-ai/claude-code"], dependencies["@openai/codex"]];
  return installPackages(join(DOWNLOADS, `windows-clients-${claude}-${codex}`), {
    "@anthropic-ai/claude-code-win32-x64": claude,
    "@openai/codex-win32-x64": `npm:@openai/codex@${codex}-win32-x64`,
  });
}

/** Wine's own powershell.exe runs nothing, so PowerShell 7 answers to that name too. Returns its folder. */
async function installPowerShell(): Promise<string> {
  const prefix = join(DOWNLOADS, `windows-powershell-${POWERSHELL_VERSION}`);
  const folder = join(prefix, "powershell");
  if (existsSync(join(folder, "powershell.exe"))) return folder;
  await $`micromamba create --quiet --yes --prefix ${prefix} --platform win-64 --channel conda-forge powershell=${POWERSHELL_VERSION}`;
  copyFileSync(join(folder, "pwsh.exe"), join(folder, "powershell.exe"));
  return folder;
}

/** Wine shows the whole machine as drive Z. */
function toWindowsPath(path: string): string {
  return `Z:${path.replaceAll("/", "\\")}`;
}

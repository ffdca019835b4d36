/** Throwaway folders, and other programs run inside them. */
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { bypassBatchShim } from "./batch-shim.ts";
import { attempt } from "./errors.ts";
import { EXECUTABLE } from "./user-folders.ts";
import type { Env } from "./values.ts";
import { writeScratchFile } from "./write.ts";

export interface Scratch {
  /** The folder that holds `home` and `repo`. */
  folder: string;
  home: string;
  repo: string;
}

export interface Finished {
  /** The code is null if the program was stopped for taking too long. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  milliseconds: number;
}

export interface RunOptions {
  cwd: string;
  env: Env;
  stdin?: string;
  timeoutSeconds: number;
}

/**
 * Windows needs these to start a program: without PATHEXT, PowerShell finds no .exe. This process's own values stand in
 * for any that are not given.
 */
const WINDOWS_VARIABLES = [
  "PATHEXT",
  "SystemRoot",
  "SystemDrive",
  "windir",
  "ComSpec",
  "ProgramFiles",
  "ProgramData",
  "PSModulePath",
];
const HOME_VARIABLES = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"];

export async function withScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "token-optimizer-")));
  const scratch = { folder, home: join(folder, "home"), repo: join(folder, "repo") };
  return withCleanup(
    () => attempt(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 })),
    () => {
      for (const path of [scratch.home, scratch.repo]) mkdirSync(path);
      return use(scratch);
    },
  );
}

/** Enough to start a program, and nothing of the user's: no settings, no credentials. */
export function cleanEnv({ home }: Pick<Scratch, "home">, env: Env): Env {
  // Windows ignores the case of these names, and usually spells the first one Path.
  const lookUp = (name: string): string | undefined =>
    env[name] ?? Object.entries(env).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
  return {
    PATH: lookUp("PATH"),
    ...Object.fromEntries(WINDOWS_VARIABLES.map((name) => [name, lookUp(name) ?? Bun.env[name]])),
    ...Object.fromEntries(HOME_VARIABLES.map((name) => [name, home])),
    LANG: "C.UTF-8",
    NO_COLOR: "1",
  };
}

/** A PATH on which the hook's command finds this very binary, whatever it is called and wherever it is. */
export function pathWithBinary({ folder }: Scratch, env: Env): string {
  return [exposeBinary(join(folder, "bin")), env.PATH].join(delimiter);
}

/** Returns a folder that has this binary under its usual name: its own folder, or else `spare`. */
function exposeBinary(spare: string): string {
  const isWindows = process.platform === "win32";
  if (isWindows && basename(process.execPath).toLowerCase() === EXECUTABLE) return dirname(process.execPath);
  mkdirSync(spare);
  // An ordinary Windows account may not make a symbolic link.
  if (isWindows) writeScratchFile(join(spare, EXECUTABLE), readFileSync(process.execPath));
  else symlinkSync(process.execPath, join(spare, EXECUTABLE));
  return spare;
}

/** Runs a program in its own process group where there are any, so that whatever it starts ends with it. */
export async function run(command: string[], { cwd, env, stdin, timeoutSeconds }: RunOptions): Promise<Finished> {
  const started = performance.now();
  const input = stdin === undefined ? "ignore" : Buffer.from(stdin);
  // On Windows a detached process has no console, and PowerShell then exits without running its command.
  const detached = process.platform !== "win32";
  const direct = process.platform === "win32" ? bypassBatchShim(command, env) : command;
  const child = Bun.spawn(direct, { cwd, env, stdin: input, stdout: "pipe", stderr: "pipe", detached });
  const stop = (): void => {
    if (detached) attempt(() => process.kill(-child.pid, "SIGKILL"));
    else if (child.exitCode === null) attempt(() => Bun.spawnSync(["taskkill", "/pid", `${child.pid}`, "/t", "/f"]));
    child.kill("SIGKILL");
  };
  const timer = setTimeout(stop, timeoutSeconds * 1000);
  const output = Promise.all([child.stdout.text(), child.stderr.text()]);
  await withCleanup(stop, () => child.exited);
  const milliseconds = performance.now() - started;
  clearTimeout(timer);
  const [stdout, stderr] = await output;
  return { exitCode: child.exitCode, stdout, stderr, milliseconds };
}

/**
 * Runs `work` and then `cleanup`, also on Ctrl-C, which the CLI turns into an exit. The innermost cleanup runs first.
 */
async function withCleanup<T>(cleanup: () => unknown, work: () => Promise<T>): Promise<T> {
  process.prependListener("exit", cleanup);
  try {
    return await work();
  } finally {
    process.off("exit", cleanup);
    cleanup();
  }
}

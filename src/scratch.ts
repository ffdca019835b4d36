/** Throwaway folders, and other programs run inside them. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, extname, join } from "node:path";
import { attempt } from "./errors.ts";
import type { Env } from "./values.ts";

export interface Scratch {
  /** Holds the other two. */
  folder: string;
  home: string;
  repo: string;
}

export interface Finished {
  /** Null if it was stopped for taking too long. */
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
  const { PATH, PATHEXT, SystemRoot, ComSpec } = env;
  return {
    PATH,
    PATHEXT,
    SystemRoot,
    ComSpec,
    HOME: home,
    USERPROFILE: home,
    TMPDIR: home,
    LANG: "C.UTF-8",
    NO_COLOR: "1",
  };
}

/** A PATH on which the hook's command finds this very binary, whatever it is called and wherever it is. */
export function pathWithBinary({ folder }: Scratch, env: Env): string {
  const bin = join(folder, "bin");
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, `token-optimizer${extname(process.execPath) === ".exe" ? ".exe" : ""}`));
  return [bin, env.PATH].join(delimiter);
}

/** Runs a program in its own process group, so that whatever it starts ends with it. */
export async function run(command: string[], { cwd, env, stdin, timeoutSeconds }: RunOptions): Promise<Finished> {
  const started = performance.now();
  const input = stdin === undefined ? "ignore" : Buffer.from(stdin);
  const child = Bun.spawn(command, { cwd, env, stdin: input, stdout: "pipe", stderr: "pipe", detached: true });
  const stop = (): unknown => attempt(() => process.kill(-child.pid, "SIGKILL")) ?? child.kill("SIGKILL");
  const timer = setTimeout(stop, timeoutSeconds * 1000);
  const output = Promise.all([child.stdout.text(), child.stderr.text()]);
  await withCleanup(stop, () => child.exited);
  const milliseconds = performance.now() - started;
  clearTimeout(timer);
  const [stdout, stderr] = await output;
  return { exitCode: child.exitCode, stdout, stderr, milliseconds };
}

/** Cleans up on Ctrl-C too, which the CLI turns into an exit. The innermost cleanup runs first. */
async function withCleanup<T>(cleanup: () => unknown, work: () => Promise<T>): Promise<T> {
  process.prependListener("exit", cleanup);
  try {
    return await work();
  } finally {
    process.off("exit", cleanup);
    cleanup();
  }
}

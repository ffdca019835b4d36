/** Measures a command's time and memory with GNU time. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type RunOptions, run, type Scratch } from "../src/lib/scratch.ts";

export interface Timing {
  milliseconds: number;
  cpuMilliseconds: number;
  megabytes: number;
  stdout: string;
}

export type TimedRun = Pick<Awaited<ReturnType<typeof run>>, "exitCode" | "milliseconds" | "stdout" | "stderr">;

export async function timeCommand(
  command: string[],
  { home, repo, folder }: Scratch,
  start: (command: string[], options: RunOptions) => Promise<TimedRun> = run,
): Promise<Timing> {
  const figures = join(folder, "time.txt");
  const timed = ["/usr/bin/time", "-o", figures, "-f", "%U %S %M", ...command];
  const options = { cwd: repo, env: { HOME: home, PATH: Bun.env.PATH }, timeoutSeconds: 900 };
  const { exitCode, milliseconds, stdout, stderr } = await start(timed, options);
  if (exitCode !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  const [user = 0, system = 0, kilobytes = 0] = readFileSync(figures, "utf8").trim().split(/\s/).slice(-3).map(Number);
  return { milliseconds, cpuMilliseconds: 1000 * (user + system), megabytes: kilobytes / 1024, stdout };
}

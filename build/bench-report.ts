/**
 * Times `report` and `forecast` against ccusage on the same logs, interleaved: with no history yet, and again after one
 * conversation has grown. It downloads ccusage unless it is given one. Exits 1 if a target is missed.
 *
 * Usage: bun build/bench-report.ts [FOLDER_OF_HOMES] [--megabytes 300,3000] [--rounds 5] [--ccusage PATH]
 */
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { historyPath } from "../src/ledger/history/database.ts";
import { run, type Scratch, withScratch } from "../src/lib/scratch.ts";
import { median } from "../src/lib/statistics.ts";
import { dig } from "../src/lib/values.ts";
import { BINARY } from "./compile.ts";
import { writeTranscripts } from "./transcripts.ts";

interface Timing {
  milliseconds: number;
  cpuMilliseconds: number;
  megabytes: number;
  stdout: string;
}

interface Case {
  name: string;
  command: string[];
  /** The most time that it may take, as a share of ccusage's. */
  target?: number;
  prepare?(): void;
  timings: Timing[];
}

const CCUSAGE = "ccusage@20.0.24";
const MAX_MEGABYTES = 300;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    megabytes: { type: "string", default: "300,3000" },
    rounds: { type: "string", default: "5" },
    ccusage: { type: "string" },
  },
});

process.exitCode = await withScratch(async (scratch) => {
  const ccusage = flags.ccusage ?? (await installCcusage(scratch.repo));
  console.log(`Median of ${flags.rounds} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}`);
  let met = true;
  for (const size of flags.megabytes.split(",")) {
    const home = join(scratch.folder, size);
    const cases = listCases(ccusage, home, writeTranscripts(home, Number(size) * 1e6, positionals[0]));
    for (let round = 0; round < Number(flags.rounds); round++) {
      for (const { prepare, command, timings } of cases) {
        prepare?.();
        timings.push(await time(command, { ...scratch, home }));
      }
    }
    rmSync(home, { recursive: true });
    met = judge(size, cases) && met;
  }
  console.log(`\nTargets, with ${MAX_MEGABYTES} MB of memory: ${met ? "met" : "missed"}`);
  return met ? 0 : 1;
});

async function installCcusage(cwd: string): Promise<string> {
  const installed = await run([process.execPath, "add", CCUSAGE], { cwd, env: Bun.env, timeoutSeconds: 300 });
  if (installed.exitCode !== 0) throw new Error(`could not install ${CCUSAGE}: ${installed.stderr}`);
  return join(cwd, "node_modules", ".bin", "ccusage");
}

function listCases(ccusage: string, home: string, logs: string[]): Case[] {
  const eraseHistory = (): void => rmSync(historyPath({ HOME: home }), { force: true });
  const log = logs.find((path) => path.includes(".claude")) ?? logs[0] ?? "";
  const lastRow = readFileSync(log, "utf8").trimEnd().split("\n").at(-1);
  const growLog = (): void => appendFileSync(log, `\n${lastRow}\n`);
  const ours = Object.entries({ report: [1, 0.2], forecast: [1.5, 0.5] }).flatMap(([name, [first, repeat]]) => {
    const command = [BINARY, name, "--all-projects", "--json"];
    return [
      { name: `\`${name}\`, first run`, command, target: first, prepare: eraseHistory, timings: [] },
      { name: `\`${name}\`, repeat`, command, target: repeat, prepare: growLog, timings: [] },
    ];
  });
  return [{ name: CCUSAGE, command: [ccusage, "daily", "--offline", "--json"], timings: [] }, ...ours];
}

async function time(command: string[], { home, repo }: Scratch): Promise<Timing> {
  const options = { cwd: repo, env: { HOME: home, PATH: Bun.env.PATH }, timeoutSeconds: 300 };
  const { exitCode, milliseconds, stdout, stderr } = await run(
    ["/usr/bin/time", "-f", "%U %S %M", ...command],
    options,
  );
  if (exitCode !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  const [user = 0, system = 0, kilobytes = 0] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { milliseconds, cpuMilliseconds: 1000 * (user + system), megabytes: kilobytes / 1024, stdout };
}

function judge(size: string, cases: Case[]): boolean {
  const [theirs, ours] = cases.map(({ timings }) => JSON.parse(timings[0]?.stdout ?? "{}"));
  // They differ a little, for the reasons in docs/logs.md.
  const share =
    Number(dig(ours, "usage", "totals", "cache_read_tokens")) / Number(dig(theirs, "totals", "cacheReadTokens"));
  if (!(Math.abs(share - 1) < 0.001)) throw new Error(`our cache reads are ${share} times those of ccusage`);

  const typical = (one: Case | undefined, measure: Exclude<keyof Timing, "stdout">): number =>
    median(one?.timings.map((timing) => timing[measure]) ?? []) ?? 0;
  console.log(`\n| ${size} MB | ms | Ratio | Target | CPU ms | Peak RSS, MB |\n|---|---|---|---|---|---|`);
  const verdicts = cases.map((one) => {
    const [milliseconds, megabytes] = [typical(one, "milliseconds"), typical(one, "megabytes")];
    const ratio = milliseconds / typical(cases[0], "milliseconds");
    const cells = [
      milliseconds.toFixed(0),
      ratio.toFixed(2),
      one.target ?? "",
      typical(one, "cpuMilliseconds").toFixed(0),
    ];
    console.log(`| ${[one.name, ...cells, megabytes.toFixed(0)].join(" | ")} |`);
    return one.target === undefined || (ratio <= one.target && megabytes <= MAX_MEGABYTES);
  });
  return verdicts.every(Boolean);
}

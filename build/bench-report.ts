/**
 * Times the commands that read logs against ccusage on the same logs, interleaved: with no history yet, and again after
 * one conversation has grown. It downloads ccusage unless it is given one. Exits 1 if a limit is passed.
 *
 * Usage: bun build/bench-report.ts [FOLDER_OF_HOMES] [--logs transcripts,opencode-1,opencode-2,pi]
 *          [--megabytes 300,3000] [--rounds 5] [--ccusage PATH]
 */
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { userRecordsFolder } from "../src/core/user-scope.ts";
import { historyPath } from "../src/ledger/history/database.ts";
import { run, type Scratch, withScratch } from "../src/lib/scratch.ts";
import { median } from "../src/lib/statistics.ts";
import { dig } from "../src/lib/values.ts";
import { BINARY } from "./compile.ts";
import { writeOpencodeDatabase } from "./opencode-database.ts";
import { writePiLogs } from "./pi-logs.ts";
import { type TimedRun, type Timing, timeCommand } from "./timing.ts";
import { writeTranscripts } from "./transcripts.ts";

interface CommandCase {
  name: string;
  command: string[];
  /** The most time that the command may take, as a share of ccusage's. */
  limit?: number;
  /** The command runs on a terminal, where its input ends at once. */
  isInteractive?: boolean;
  /**
   * The stage in which the case runs. The default is the first runs, which erase the history. `levers` has the plan
   * applied.
   */
  stage?: "repeats" | "levers";
  /** The name of a case that this one must be no slower than. */
  rival?: string;
  prepare?(): void;
  timings: Timing[];
}

/** A kind of logs to time the commands on. */
interface Corpus {
  /** The sizes that it is measured at, in megabytes. */
  sizes: number[];
  /** Fills a home, and returns a function that adds one request to it. */
  write(home: string, megabytes: number): () => void;
  /** How far our cache reads may be from those of ccusage, as a share. docs/method.md has the reasons. */
  tolerance: number;
  /** Only `report` is timed on these logs. */
  isForReport?: boolean;
}

const CORPORA: Record<string, Corpus> = {
  transcripts: {
    sizes: [300, 3000],
    write: (home, megabytes) => prepareGrowth(writeTranscripts(home, megabytes * 1e6, positionals[0])),
    tolerance: 0.001,
  },
  "opencode-1": {
    sizes: [2000],
    write: (home, megabytes) => writeOpencodeDatabase(home, megabytes * 1e6, 1),
    tolerance: 0.001,
    isForReport: true,
  },
  "opencode-2": {
    sizes: [2000],
    write: (home, megabytes) => writeOpencodeDatabase(home, megabytes * 1e6, 2),
    tolerance: 0.001,
    isForReport: true,
  },
  // ccusage counts some of the forks' copies twice.
  pi: {
    sizes: [300],
    write: (home, megabytes) => prepareGrowth(writePiLogs(home, megabytes)),
    tolerance: 0.02,
    isForReport: true,
  },
};
const CCUSAGE = "ccusage@20.0.24";
/** ccusage, and the first run and the repeat of `report`, come first among the cases. */
const REPORT_CASES = 3;
const MAX_MEGABYTES = 300;
const QUIET_MILLISECONDS = 400;
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    logs: { type: "string", default: Object.keys(CORPORA).join() },
    megabytes: { type: "string" },
    rounds: { type: "string", default: "5" },
    ccusage: { type: "string" },
  },
});

process.exitCode = await withScratch(async (scratch) => {
  const ccusage = flags.ccusage ?? (await installCcusage(scratch.repo));
  console.log(`Median of ${flags.rounds} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}`);
  let met = true;
  for (const name of flags.logs.split(",")) {
    const corpus = CORPORA[name];
    if (!corpus) throw new Error(`--logs takes ${Object.keys(CORPORA).join(", ")}, and not ${name}`);
    for (const size of flags.megabytes?.split(",").map(Number) ?? corpus.sizes) {
      const home = join(scratch.folder, `${name}-${size}`);
      const cases = await timeCases(listCases(ccusage, home, corpus.write(home, size)), corpus, { ...scratch, home });
      rmSync(home, { recursive: true });
      met = checkTargets(`${name}, ${size} MB`, cases, corpus) && met;
    }
  }
  console.log(`\nLimits, with ${MAX_MEGABYTES} MB of memory: ${met ? "met" : "missed"}`);
  return met ? 0 : 1;
});

async function installCcusage(cwd: string): Promise<string> {
  const installed = await run([process.execPath, "add", CCUSAGE], { cwd, env: Bun.env, timeoutSeconds: 300 });
  if (installed.exitCode !== 0) throw new Error(`could not install ${CCUSAGE}: ${installed.stderr}`);
  return join(cwd, "node_modules", ".bin", "ccusage");
}

/** Returns the cases that were run, with their timings. */
async function timeCases(all: CommandCase[], { isForReport }: Corpus, scratch: Scratch): Promise<CommandCase[]> {
  const cases = isForReport ? all.slice(0, REPORT_CASES) : all;
  for (const stage of new Set(cases.map((one) => one.stage))) {
    if (stage === "levers") await applyPlan(scratch);
    for (let round = 0; round < Number(flags.rounds); round++) {
      for (const one of cases.filter((other) => other.stage === stage)) {
        one.prepare?.();
        one.timings.push(await timeCommand(one.command, scratch, one.isInteractive ? runOnTerminal : run));
      }
    }
  }
  return cases;
}

/** Returns a function that appends a log's last answer to it again, under new ids. */
function prepareGrowth(logs: string[]): () => void {
  const log = logs.find((path) => path.includes(".claude")) ?? logs[0] ?? "";
  const answer =
    readFileSync(log, "utf8")
      .split("\n")
      .findLast((row) => row.includes('"usage"')) ?? "";
  return () => appendFileSync(log, `\n${answer.replace(/"(msg|req|resp)_/g, `$&${crypto.randomUUID()}`)}\n`);
}

function listCases(ccusage: string, home: string, growLog: () => void): CommandCase[] {
  const eraseHistory = (): void => rmSync(historyPath({ HOME: home }), { force: true });
  const describe = (name: string, args: string, more: Partial<CommandCase>): CommandCase => ({
    name,
    command: [BINARY, ...args.split(" ").filter(Boolean)],
    prepare: growLog,
    timings: [],
    ...more,
  });
  const [report, forecast] = ["report --all-projects --json", "forecast --all-projects --json"];
  const rival = "`report`, repeat";
  return [
    { name: CCUSAGE, command: [ccusage, "daily", "--offline", "--json"], timings: [] },
    describe("`report`, first run", report, { limit: 1, prepare: eraseHistory }),
    describe(rival, report, { limit: 0.2, stage: "repeats" }),
    describe("`limits`, repeat", "limits --json", { rival, stage: "repeats" }),
    describe("One conversation, repeat", `${report} --conversation last`, { rival, stage: "repeats" }),
    describe("`status`, repeat", "status --all-projects --json", { limit: 0.2 }),
    describe("The bare command, repeat", "", { limit: 0.2, isInteractive: true }),
    describe("`forecast`, first run", forecast, { limit: 1.5, prepare: eraseHistory }),
    describe("`forecast`, repeat", forecast, { limit: 0.5 }),
    describe("`report --export`, first run", "report --all-projects --export", { prepare: eraseHistory }),
    describe("`report`, first run, levers applied", report, { prepare: eraseHistory, stage: "levers" }),
    describe("`report`, repeat, levers applied", report, { stage: "levers" }),
  ];
}

/** Applies the plan with an earlier date, so that every logged conversation has to be checked against it. */
async function applyPlan({ home, repo }: Scratch): Promise<void> {
  const env = { HOME: home, PATH: repo };
  const { exitCode, stderr } = await run([BINARY, "optimize", "--yes"], { cwd: repo, env, timeoutSeconds: 300 });
  if (exitCode !== 0) throw new Error(`optimize failed: ${stderr}`);
  const record = join(userRecordsFolder(env), "install.json");
  writeFileSync(record, readFileSync(record, "utf8").replace(/(?<="applied_utc": ")\d{4}/g, "2025"));
}

/** The time is that of the last output before the program waits for a key. Ctrl-C then ends it. */
async function runOnTerminal(command: string[], { cwd, env }: Parameters<typeof run>[1]): Promise<TimedRun> {
  const started = performance.now();
  let [stdout, milliseconds] = ["", 0];
  const data = (_: unknown, bytes: Uint8Array): void => {
    stdout += Buffer.from(bytes).toString();
    milliseconds = performance.now() - started;
  };
  const child = Bun.spawn(command, { cwd, env, terminal: { cols: 100, rows: 50, data } });
  while (!stdout.includes("$") || performance.now() - started < milliseconds + QUIET_MILLISECONDS) await Bun.sleep(10);
  const shown = { exitCode: 0, milliseconds, stdout, stderr: "" };
  child.terminal?.write("\x03");
  await child.exited;
  child.terminal?.close();
  return shown;
}

function checkTargets(title: string, cases: CommandCase[], { tolerance }: Corpus): boolean {
  const [theirs, ours] = cases.slice(0, 2).map(({ timings }) => JSON.parse(timings[0]?.stdout ?? "{}"));
  const share =
    Number(dig(ours, "usage", "totals", "cache_read_tokens")) / Number(dig(theirs, "totals", "cacheReadTokens"));
  if (!(Math.abs(share - 1) < tolerance)) throw new Error(`our cache reads are ${share} times those of ccusage`);

  const typical = (one: CommandCase | undefined, measure: Exclude<keyof Timing, "stdout">): number =>
    median(one?.timings.map((timing) => timing[measure]) ?? []) ?? 0;
  console.log(`\n| ${title} | ms | Ratio | Limit | CPU ms | Peak RSS, MB |\n|---|---|---|---|---|---|`);
  const verdicts = cases.map((one) => {
    const [milliseconds, megabytes] = [typical(one, "milliseconds"), typical(one, "megabytes")];
    const ratio = milliseconds / typical(cases[0], "milliseconds");
    const cells = [
      milliseconds.toFixed(0),
      ratio.toFixed(2),
      one.limit ?? "",
      typical(one, "cpuMilliseconds").toFixed(0),
    ];
    console.log(`| ${[one.name, ...cells, megabytes.toFixed(0)].join(" | ")} |`);
    const rival = cases.find(({ name }) => name === one.rival);
    const isFast = ratio <= (one.limit ?? Infinity) && (!rival || milliseconds <= typical(rival, "milliseconds"));
    return one === cases[0] || (isFast && megabytes <= MAX_MEGABYTES);
  });
  return verdicts.every(Boolean);
}

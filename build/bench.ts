/**
 * Times the compiled hook against that of the last release and against an empty executable. Runs are interleaved and
 * only ratios are judged, so the verdict holds on a slow or busy machine. Exits 1 if a ratio is over the target.
 */
import { appendFileSync, closeSync, fsyncSync, openSync, writeFileSync, writeSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { installableNamed } from "../src/clients/installable.ts";
import { MOD_PROTOCOL } from "../src/core/event.ts";
import { CONFIG_FILE } from "../src/core/project.ts";
import { makeRepository, setUpTrial } from "../src/install/trial.ts";
import { type Scratch, withScratch } from "../src/lib/scratch.ts";
import { median } from "../src/lib/statistics.ts";
import { CASES, FILES, type HookCase, LINE } from "./bench-cases.ts";
import { BINARY, compile, ROOT } from "./compile.ts";
import { writeUserConfig } from "./sample-calls.ts";

const ROUNDS = Number(Bun.argv[2] ?? 200);
const WARM_UP_ROUNDS = 5;
const MEMORY_RUNS = 9;
/** The commit of the release that the hook is held to, and the most that it may take of that one's time and memory. */
const RELEASE_COMMIT = "232e853";
const TARGET = 1.1;
const MODEL = "claude-opus-5-6";

const PROGRAMS = ["current", "release", "empty"] as const;
type TimedProgram = (typeof PROGRAMS)[number];

/** The current binary's median, and the medians of its ratio to each other program in the same round. */
interface Medians {
  value: number;
  ofRelease: number;
  ofEmpty: number;
}

interface TimingRow {
  name: string;
  ms: Medians;
  megabytes: Medians;
}

let calls = 0;

process.exitCode = await withScratch(async (scratch) => {
  await prepare(scratch);
  await buildRelease(scratch);
  const rows: TimingRow[] = [];
  for (const one of CASES) {
    const time = async (program: TimedProgram): Promise<number> => (await call(scratch, program, one)).milliseconds;
    // A child inherits the peak memory of its parent, so GNU time, which is small, runs the command and measures it.
    const peak = async (program: TimedProgram): Promise<number> =>
      Number((await call(scratch, program, one, ["/usr/bin/time", "-f", "%M"])).stderr) / 1024;
    await takeMedians(WARM_UP_ROUNDS, time);
    rows.push({
      name: one.name,
      ms: await takeMedians(ROUNDS, time),
      megabytes: await takeMedians(MEMORY_RUNS, peak),
    });
  }
  return printTimings(rows) ? 0 : 1;
});

/** The programs take turns, in an order that alternates, so that neither always follows the other. */
async function takeMedians(rounds: number, measure: (program: TimedProgram) => Promise<number>): Promise<Medians> {
  const values: Record<TimedProgram, number[]> = { current: [], release: [], empty: [] };
  for (let round = 0; round < rounds; round++) {
    for (const program of round % 2 ? PROGRAMS : PROGRAMS.toReversed()) values[program].push(await measure(program));
  }
  const middle = (numbers: number[]): number => median(numbers) ?? Number.NaN;
  // The machine's load drifts, so a run is compared only with its neighbours.
  const compareWith = (other: TimedProgram): number =>
    middle(values.current.map((value, round) => value / (values[other][round] as number)));
  return { value: middle(values.current), ofRelease: compareWith("release"), ofEmpty: compareWith("empty") };
}

/** Both binaries are built or copied just now, because a file's place in the page cache changes its peak memory. */
async function buildRelease({ folder }: Scratch): Promise<void> {
  const source = join(folder, "release-source");
  await $`mkdir ${source} && git -C ${ROOT} archive ${RELEASE_COMMIT} | tar -x -C ${source}`;
  await $`${process.execPath} install --frozen-lockfile && ${process.execPath} build/compile.ts`.cwd(source).quiet();
  await $`cp ${source}/dist/token-optimizer ${folder}/release && cp ${BINARY} ${folder}/current && sync`;
}

/** Makes a repository for each mode and one with no config, a home with one, a transcript, the 1 GB file and the empty executable. */
async function prepare(scratch: Scratch): Promise<void> {
  const { folder } = scratch;
  for (const mode of ["audit", "redirect", "outline"] as const) {
    await setUpTrial(
      { ...scratch, repo: join(folder, mode) },
      { client: await installableNamed("claude"), settings: { mode, cost_gate: true } },
      FILES,
    );
  }
  const routed = { ...scratch, repo: join(folder, "routed") };
  await setUpTrial(
    routed,
    { client: await installableNamed("claude"), settings: { cost_gate: true, routing_mode: "on" } },
    {},
  );
  appendFileSync(join(routed.repo, CONFIG_FILE), "routing: { smart_classifier: { enabled: false } }\n");
  makeRepository(join(folder, "plain"), FILES);
  writeUserConfig(join(folder, "user-home"));
  const usage = { input_tokens: 10, cache_read_input_tokens: 60_000, output_tokens: 100 };
  const rows = [
    { type: "assistant", timestamp: new Date().toISOString(), message: { model: MODEL, usage } },
    { type: "user", message: { content: LINE.repeat(100) } },
  ];
  writeFileSync(
    join(folder, "transcript.jsonl"),
    rows
      .map((row) => `${JSON.stringify(row)}\n`)
      .join("")
      .repeat(2000),
  );
  const source = join(folder, "empty.ts");
  writeFileSync(source, "");
  await compile(source, join(folder, "empty"), { form: "machine-code" });

  const fd = openSync(join(folder, "huge.log"), "w");
  const block = Buffer.from(LINE.repeat(25_000));
  for (let written = 0; written < 2 ** 30; ) written += writeSync(fd, block);
  // Left to the kernel, the write-back would compete with the runs.
  fsyncSync(fd);
  closeSync(fd);
}

/** One call in a new conversation, so that every denial is a first one, with its state and its log line. */
async function call(
  { folder }: Scratch,
  program: TimedProgram,
  one: HookCase,
  wrapper: string[] = [],
): Promise<{ milliseconds: number; stderr: string }> {
  const { mode = "redirect", input = {}, result, prompt, status, mod, scope, isPowerShell, reply } = one;
  const cwd = join(folder, scope === "user" ? "plain" : prompt ? "routed" : mode);
  const env = { HOME: join(folder, scope ? "user-home" : "home") };
  const id = `${++calls}`;
  const payload = {
    session_id: id,
    tool_use_id: id,
    cwd,
    model: MODEL,
    transcript_path: join(folder, "transcript.jsonl"),
    tool_name: isPowerShell ? "PowerShell" : input.command ? "Bash" : input.new_string ? "Edit" : "Read",
    tool_input: input,
    tool_response: result && { type: "text", file: { content: result, startLine: 1 } },
    ...(prompt && { hook_event_name: "UserPromptSubmit", prompt_id: id, prompt }),
    ...(mod && { hook_event_name: "Mod", protocol: MOD_PROTOCOL, facts: mod }),
  };
  const command = [...wrapper, join(folder, program), ...(status ? ["statusline"] : ["hook", "--platform=claude"])];

  const started = performance.now();
  // The payload is sent through a pipe, as a client sends it.
  const child = Bun.spawn(command, { cwd, env, stdin: "pipe", stderr: "pipe" });
  try {
    await child.stdin.write(JSON.stringify(status ? { ...status, cwd, workspace: { project_dir: cwd } } : payload));
    await child.stdin.end();
  } catch (error) {
    // The empty executable reads nothing, and may be gone already.
    if (program !== "empty") throw error;
  }
  await child.exited;
  const milliseconds = performance.now() - started;
  const stdout = await child.stdout.text();
  const isRight = reply ? stdout.includes(reply) : stdout === "";
  if (!isRight && program !== "empty") throw new Error(`${one.name}: the ${program} binary gave a wrong answer`);
  return { milliseconds, stderr: await child.stderr.text() };
}

function printTimings(rows: TimingRow[]): boolean {
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log("| Call | ms | Of the release | Of empty | Peak RSS, MB | Of the release | Of empty |");
  console.log(`${"|---".repeat(7)}|`);
  for (const { name, ms, megabytes } of rows) {
    const cells = [ms, megabytes].flatMap(({ value, ofRelease, ofEmpty }) => [
      value.toFixed(1),
      ofRelease.toFixed(2),
      ofEmpty.toFixed(2),
    ]);
    console.log(`| ${[name, ...cells].join(" | ")} |`);
  }
  const over = rows.filter(({ ms, megabytes }) => ![ms, megabytes].every(({ ofRelease }) => ofRelease <= TARGET));
  const verdict = over.length > 0 ? `over for ${over.map(({ name }) => name).join("; ")}` : "met";
  console.log(`\nAt most ${TARGET} times the time and memory of ${RELEASE_COMMIT}: ${verdict}`);
  return over.length === 0;
}

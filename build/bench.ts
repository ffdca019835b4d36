/**
 * Times the compiled hook against an empty compiled executable. Runs are interleaved and only ratios are judged, so
 * the verdict holds on a slow or busy machine. Exits 1 if a ratio is over its target.
 */
import { appendFileSync, closeSync, fsyncSync, openSync, writeFileSync, writeSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { claudeLifecycle } from "../src/clients/claude/lifecycle.ts";
import { CONFIG_FILE } from "../src/core/project.ts";
import { setUpTrial } from "../src/install/trial.ts";
import { type Scratch, withScratch } from "../src/lib/scratch.ts";
import { median } from "../src/lib/statistics.ts";
import { CASES, type Case, FILES, LINE } from "./bench-cases.ts";
import { BINARY, compile } from "./compile.ts";

const ROUNDS = Number(Bun.argv[2] ?? 200);
const WARM_UP_ROUNDS = 5;
const MEMORY_TARGET = 1.5;
const MODEL = "claude-opus-5-6";

let calls = 0;

process.exitCode = await withScratch(async (scratch) => {
  await prepare(scratch);
  const times = CASES.map((): number[] => []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, one] of CASES.entries()) {
      const { milliseconds } = await call(scratch, one);
      if (round >= 0) times[index]?.push(milliseconds);
    }
  }
  const rows = [];
  for (const [index, one] of CASES.entries()) {
    rows.push({ ...one, ms: median(times[index] ?? []) ?? Number.NaN, megabytes: await peakMegabytes(scratch, one) });
  }
  return report(rows) ? 0 : 1;
});

/** Makes a repository for each mode, a transcript, the 1 GB file and the empty executable. */
async function prepare(scratch: Scratch): Promise<void> {
  const { folder } = scratch;
  for (const mode of ["audit", "redirect", "outline"] as const) {
    setUpTrial(
      { ...scratch, repo: join(folder, mode) },
      { client: claudeLifecycle, mode, settings: { cost_gate: true } },
      FILES,
    );
  }
  const routed = { ...scratch, repo: join(folder, "routed") };
  setUpTrial(routed, { client: claudeLifecycle, settings: { routing_mode: "on" } }, {});
  appendFileSync(join(routed.repo, CONFIG_FILE), "routing: { smart_classifier: { enabled: false } }\n");
  const usage = { input_tokens: 10, cache_read_input_tokens: 60_000, output_tokens: 100 };
  const rows = [
    { type: "assistant", message: { model: MODEL, usage } },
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
  await compile(source, join(folder, "empty"));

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
  one: Case,
  wrapper: string[] = [],
): Promise<{ milliseconds: number; stderr: string }> {
  const { executable, mode = "redirect", input = {}, result, prompt, reply } = one;
  const cwd = join(folder, prompt ? "routed" : mode);
  const id = `${++calls}`;
  const payload = {
    session_id: id,
    tool_use_id: id,
    cwd,
    model: MODEL,
    transcript_path: join(folder, "transcript.jsonl"),
    tool_name: input.command ? "Bash" : input.new_string ? "Edit" : "Read",
    tool_input: input,
    tool_response: result && { type: "text", file: { content: result, startLine: 1 } },
    ...(prompt && { hook_event_name: "UserPromptSubmit", prompt_id: id, prompt }),
  };
  const command = [...wrapper, executable ? join(folder, executable) : BINARY, "hook", "--platform=claude"];

  const started = performance.now();
  // Through a pipe, as from a client.
  const child = Bun.spawn(command, { cwd, env: {}, stdin: "pipe", stderr: "pipe" });
  try {
    await child.stdin.write(JSON.stringify(payload));
    await child.stdin.end();
  } catch (error) {
    // The empty executable reads nothing, and may be gone already.
    if (!executable) throw error;
  }
  await child.exited;
  const milliseconds = performance.now() - started;
  const stdout = await child.stdout.text();
  if (reply ? !stdout.includes(reply) : stdout !== "") throw new Error(`${one.name}: wrong answer`);
  return { milliseconds, stderr: await child.stderr.text() };
}

/** A child's count of its peak memory starts from its parent's, so a small parent, GNU time, has to take it. */
async function peakMegabytes(scratch: Scratch, one: Case): Promise<number> {
  const peaks: number[] = [];
  while (peaks.length < 9) peaks.push(Number((await call(scratch, one, ["/usr/bin/time", "-f", "%M"])).stderr));
  return (median(peaks) ?? Number.NaN) / 1024;
}

function report(rows: (Case & { ms: number; megabytes: number })[]): boolean {
  const { ms: floor = 0, megabytes: floorMegabytes = 0 } = rows[0] ?? {};
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log("| Call | ms | Ratio | Target | Peak RSS, MB | Ratio |\n|---|---|---|---|---|---|");
  const ratioAt = (index: number): number =>
    (rows[index]?.ms ?? 0) / (rows[index]?.againstPrevious ? (rows[index - 1]?.ms ?? 0) : floor);
  for (const [index, { name, ms, megabytes, target }] of rows.entries()) {
    const time = [ms.toFixed(1), ratioAt(index).toFixed(2), target?.toFixed(1) ?? ""];
    console.log(`| ${[name, ...time, megabytes.toFixed(1), (megabytes / floorMegabytes).toFixed(2)].join(" | ")} |`);
  }
  const slow = rows.filter(({ target }, index) => target && !(ratioAt(index) <= target));
  const large = rows.filter(
    ({ megabytes, target, parses }) => target && !parses && !(megabytes / floorMegabytes <= MEMORY_TARGET),
  );
  const verdict = (over: Case[]): string =>
    over.length > 0 ? `over for ${over.map(({ name }) => name).join("; ")}` : "met";
  console.log(`\nTime targets: ${verdict(slow)}\nMemory target of ${MEMORY_TARGET}: ${verdict(large)}`);
  return slow.length + large.length === 0;
}

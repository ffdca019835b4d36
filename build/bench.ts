/**
 * Times the compiled hook against an empty compiled executable. Runs are interleaved and only ratios are judged, so
 * the verdict holds on a slow or busy machine. Exits 1 if a ratio is over its target.
 */
import { closeSync, fsyncSync, openSync, readdirSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { claudeLifecycle } from "../src/clients/claude/lifecycle.ts";
import { setUpTrial } from "../src/install/trial.ts";
import { type Scratch, withScratch } from "../src/scratch.ts";
import { median } from "../src/statistics.ts";
import type { Fields } from "../src/values.ts";
import { BINARY, compile } from "./compile.ts";

interface Case {
  name: string;
  /** The most time that it may take, as a multiple of the empty executable's. Absent for that one itself. */
  target?: number;
  executable?: string;
  mode?: "audit" | "outline";
  input?: Fields;
  /** For a post-tool call: the text that the read returned. */
  result?: string;
  /** What the reply must hold. Without it there must be none. */
  reply?: string;
  /** It has no memory target. */
  parses?: boolean;
}

const ROUNDS = Number(Bun.argv[2] ?? 200);
const WARM_UP_ROUNDS = 5;
const MEMORY_TARGET = 1.5;
const LINE = `${"x".repeat(39)}\n`;
const FILES = {
  "small.txt": LINE.repeat(40),
  "medium.txt": LINE.repeat(600),
  "large.txt": LINE.repeat(2000),
  "program.ts": ownSource(1000),
};
const MODEL = "claude-opus-5-6";

const CASES: Case[] = [
  { name: "Empty executable", executable: "empty" },
  { name: "Read, pass", target: 2, input: { file_path: "small.txt" } },
  { name: "Read, audit", target: 2, input: { file_path: "large.txt" }, mode: "audit" },
  { name: "Read, denial", target: 2, input: { file_path: "large.txt" }, reply: "deny" },
  { name: "Read, 1 GB file", target: 3, input: { file_path: "../huge.log", allow_large: true }, reply: "deny" },
  { name: "Bash, not a read", target: 2.5, input: { command: "git status --short" } },
  { name: "Bash, pass", target: 2.5, input: { command: "cat large.txt | head -20" } },
  { name: "Bash, denial", target: 2.5, input: { command: "cat medium.txt" }, reply: "deny" },
  {
    name: "Bash, `nl` into `sed`",
    target: 2.5,
    input: { command: "nl -ba large.txt | sed -n '1,500p'" },
    reply: "deny",
  },
  { name: "Edit", target: 2, input: { file_path: "small.txt", new_string: "x" } },
  {
    name: "Post-tool, pass",
    target: 2,
    mode: "outline",
    input: { file_path: "small.txt" },
    result: FILES["small.txt"],
  },
  {
    name: "Post-tool, outline of 1,000 lines",
    target: 20,
    mode: "outline",
    input: { file_path: "program.ts" },
    result: FILES["program.ts"],
    reply: "OUTLINE",
    parses: true,
  },
];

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
  const { executable, mode = "redirect", input = {}, result, reply } = one;
  const cwd = join(folder, mode);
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

/** Real code: this project's own. */
function ownSource(lines: number): string {
  const folder = join(import.meta.dir, "..", "src", "install");
  const texts = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
  return texts.join("").split("\n").slice(0, lines).join("\n");
}

function report(rows: (Case & { ms: number; megabytes: number })[]): boolean {
  const { ms: floor = 0, megabytes: floorMegabytes = 0 } = rows[0] ?? {};
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log("| Call | ms | Ratio | Target | Peak RSS, MB | Ratio |\n|---|---|---|---|---|---|");
  for (const { name, ms, megabytes, target } of rows) {
    const time = [ms.toFixed(1), (ms / floor).toFixed(2), target?.toFixed(1) ?? ""];
    console.log(`| ${[name, ...time, megabytes.toFixed(1), (megabytes / floorMegabytes).toFixed(2)].join(" | ")} |`);
  }
  const slow = rows.filter(({ ms, target }) => target && !(ms / floor <= target));
  const large = rows.filter(
    ({ megabytes, target, parses }) => target && !parses && !(megabytes / floorMegabytes <= MEMORY_TARGET),
  );
  const verdict = (over: Case[]): string =>
    over.length > 0 ? `over for ${over.map(({ name }) => name).join("; ")}` : "met";
  console.log(`\nTime targets: ${verdict(slow)}\nMemory target of ${MEMORY_TARGET}: ${verdict(large)}`);
  return slow.length + large.length === 0;
}

/**
 * Times the compiled hook against an empty compiled executable. Runs are interleaved and only ratios are judged, so
 * the verdict holds on a slow or busy machine. Exits 1 if a ratio is over its limit.
 */
import { closeSync, openSync, writeFileSync, writeSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { claudeLifecycle } from "../src/clients/claude/lifecycle.ts";
import type { Mode } from "../src/config/schema.ts";
import { setUpTrial } from "../src/install/trial.ts";
import { type Scratch, withScratch } from "../src/scratch.ts";
import type { Fields } from "../src/values.ts";
import { BINARY, compile } from "./compile.ts";

interface Case {
  name: string;
  mode: Mode;
  tool: string;
  input: Fields;
  denies: boolean;
  limit: number;
}

const ROUNDS = Number(Bun.argv[2] ?? 200);
const WARM_UP_ROUNDS = 5;
const MEMORY_LIMIT = 1.5;
const LINE = `${"x".repeat(39)}\n`;
const FILES = { "small.txt": LINE.repeat(40), "medium.txt": LINE.repeat(600), "large.txt": LINE.repeat(2000) };

const read = (name: string, mode: Mode, input: Fields, denies: boolean, limit = 2): Case => ({
  name,
  mode,
  tool: "Read",
  input,
  denies,
  limit,
});
const bash = (name: string, command: string, denies: boolean): Case => ({
  name,
  mode: "redirect",
  tool: "Bash",
  input: { command },
  denies,
  limit: 2.5,
});

const CASES = [
  read("Read, pass", "redirect", { file_path: "small.txt" }, false),
  read("Read, audit", "audit", { file_path: "large.txt" }, false),
  read("Read, denial", "redirect", { file_path: "large.txt" }, true),
  read("Read, 1 GB file", "redirect", { file_path: "../huge.log", allow_large: true }, true, 3),
  bash("Bash, not a read", "git status --short", false),
  bash("Bash, pass", "cat large.txt | head -20", false),
  bash("Bash, denial", "cat medium.txt", true),
  bash("Bash, pipeline denial", "nl -ba large.txt | sed -n '1,500p'", true),
];

process.exitCode = await withScratch(async (scratch) => {
  const empty = await prepare(scratch);
  let calls = 0;
  const start = (command: string[], { mode, tool, input }: Case): Bun.ReadableSyncSubprocess => {
    const cwd = join(scratch.folder, mode);
    // A new conversation each time, so that every denial is a first one, with its state and its log line.
    const payload = { session_id: `${++calls}`, tool_use_id: `${calls}`, cwd, tool_name: tool, tool_input: input };
    return Bun.spawnSync(command, { cwd, env: {}, stdin: Buffer.from(JSON.stringify(payload)) });
  };
  const hook = [BINARY, "hook", "--platform=claude"];
  const rows = [
    { ...read("Empty executable", "audit", {}, false, 1), command: [empty] },
    ...CASES.map((one) => ({ ...one, command: hook })),
  ];

  const times = rows.map((): number[] => []);
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const [index, row] of rows.entries()) {
      const started = performance.now();
      const { stdout } = start(row.command, row);
      if (round >= 0) times[index]?.push(performance.now() - started);
      if (stdout.includes('"deny"') !== row.denies) throw new Error(`${row.name}: the hook gave the wrong answer`);
    }
  }
  // A child's own count of peak memory starts from its parent's, so a small parent has to take it.
  const peaks = rows.map((row) =>
    median([1, 2, 3, 4, 5].map(() => Number(start(["/usr/bin/time", "-f", "%M", ...row.command], row).stderr))),
  );

  const medians = times.map(median);
  const [floor = 0, floorPeak = 0] = [medians[0], peaks[0]];
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log("| Call | ms | Ratio | Limit | Peak MB | Ratio |\n|---|---|---|---|---|---|");
  const verdicts = rows.map(({ name, limit }, index) => {
    const [ms = 0, peak = 0] = [medians[index], peaks[index]];
    const holds = ms / floor <= limit && peak / floorPeak <= MEMORY_LIMIT;
    const cells = [
      name,
      ms.toFixed(1),
      (ms / floor).toFixed(2),
      limit.toFixed(1),
      (peak / 1024).toFixed(1),
      (peak / floorPeak).toFixed(2),
    ];
    console.log(`| ${cells.join(" | ")} |${holds ? "" : " OVER"}`);
    return holds;
  });
  return verdicts.every(Boolean) ? 0 : 1;
});

/** Makes a repository for each mode and the 1 GB file, and returns the empty executable. */
async function prepare(scratch: Scratch): Promise<string> {
  for (const mode of ["audit", "redirect"] as const) {
    setUpTrial({ ...scratch, repo: join(scratch.folder, mode) }, { client: claudeLifecycle, mode }, FILES);
  }
  const fd = openSync(join(scratch.folder, "huge.log"), "w");
  const block = Buffer.from(LINE.repeat(25_000));
  for (let written = 0; written < 2 ** 30; ) written += writeSync(fd, block);
  closeSync(fd);

  const [source, empty] = [join(scratch.folder, "empty.ts"), join(scratch.folder, "empty")];
  writeFileSync(source, "");
  await compile(source, empty);
  return empty;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

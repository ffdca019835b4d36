/**
 * Times `report` and `forecast` against ccusage on the same transcripts, interleaved, and `report` again on ten times
 * as much. It downloads ccusage. Exits 1 if a target is missed.
 *
 * Usage: bun build/bench-report.ts [FOLDER_OF_TRANSCRIPTS]
 */
import { cpus } from "node:os";
import { join } from "node:path";
import { run, type Scratch, withScratch } from "../src/lib/scratch.ts";
import { median } from "../src/lib/statistics.ts";
import { dig } from "../src/lib/values.ts";
import { BINARY } from "./compile.ts";
import { writeTranscripts } from "./transcripts.ts";

interface Timing {
  milliseconds: number;
  megabytes: number;
  stdout: string;
}

const CCUSAGE = "ccusage@20.0.24";
const BYTES = 300e6;
const SOURCE = Bun.argv[2];
const ROUNDS = 9;
const REPORT = [BINARY, "report", "--all-projects", "--json"];

process.exitCode = await withScratch(async (scratch) => {
  const { folder, home, repo } = scratch;
  const installed = await run([process.execPath, "add", CCUSAGE], { cwd: repo, env: Bun.env, timeoutSeconds: 300 });
  if (installed.exitCode !== 0) throw new Error(`could not install ${CCUSAGE}: ${installed.stderr}`);
  const tenfoldHome = join(folder, "tenfold");
  writeTranscripts(tenfoldHome, 10 * BYTES, SOURCE);
  writeTranscripts(home, BYTES, SOURCE);

  const cases = [
    { command: [join(repo, "node_modules", ".bin", "ccusage"), "claude", "daily", "--offline", "--json"], home },
    { command: REPORT, home },
    { command: [BINARY, "forecast", "--all-projects", "--json"], home },
    { command: REPORT, home: tenfoldHome },
  ];
  const rounds: Timing[][] = [];
  while (rounds.length < ROUNDS) {
    const round: Timing[] = [];
    for (const one of cases) round.push(await time(one.command, { ...scratch, home: one.home }));
    rounds.push(round);
  }
  const typical = (index: number): Timing => ({
    milliseconds: median(rounds.map((round) => round[index]?.milliseconds ?? 0)) ?? 0,
    megabytes: median(rounds.map((round) => round[index]?.megabytes ?? 0)) ?? 0,
    stdout: rounds[0]?.[index]?.stdout ?? "",
  });
  return judge(typical(0), typical(1), typical(2), typical(3)) ? 0 : 1;
});

async function time(command: string[], { home, repo }: Scratch): Promise<Timing> {
  const options = { cwd: repo, env: { HOME: home, PATH: Bun.env.PATH }, timeoutSeconds: 300 };
  const { exitCode, milliseconds, stdout, stderr } = await run(["/usr/bin/time", "-f", "%M", ...command], options);
  if (exitCode !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  return { milliseconds, megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024, stdout };
}

function judge(ccusage: Timing, report: Timing, forecast: Timing, tenfold: Timing): boolean {
  const ours = dig(JSON.parse(report.stdout), "usage", "totals", "cache_read_tokens");
  if (ours !== dig(JSON.parse(ccusage.stdout), "totals", "cacheReadTokens")) throw new Error("the totals differ");
  const rows = [
    { name: CCUSAGE, ...ccusage, base: ccusage, target: undefined },
    { name: "`report`", ...report, base: ccusage, target: 1 },
    { name: "`forecast`", ...forecast, base: ccusage, target: 3 },
    { name: "`report` on ten times as much, against `report`", ...tenfold, base: report, target: 11 },
  ];
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log("| Command | ms | Ratio | Target | Peak RSS, MB |\n|---|---|---|---|---|");
  for (const { name, milliseconds, megabytes, base, target } of rows) {
    const ratio = (milliseconds / base.milliseconds).toFixed(2);
    console.log(`| ${[name, milliseconds.toFixed(0), ratio, target ?? "", megabytes.toFixed(0)].join(" | ")} |`);
  }
  const met =
    report.megabytes < 200 &&
    rows.every(({ milliseconds, base, target = 1 }) => milliseconds <= target * base.milliseconds);
  console.log(`\nTargets, with 200 MB for report: ${met ? "met" : "missed"}`);
  return met;
}

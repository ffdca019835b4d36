/**
 * Times the skills commands and `count` on made-up inputs of two sizes, interleaved. Exits 1 if ten times the input
 * takes over ten times as long.
 *
 * Usage: bun build/bench-skills.ts [BINARY]
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { withScratch } from "../src/lib/scratch.ts";
import { median, seededRandom } from "../src/lib/statistics.ts";
import { BINARY, ROOT } from "./compile.ts";

const SCALES = [1, 10];
const TARGET = 10;
const ROUNDS = 3;
const COMMANDS = [
  "skills scan",
  "skills audit",
  "skills audit skill-7",
  "skills audit notes/CLAUDE.md",
  "skills budget",
  "skills snapshot",
  "skills diff",
  "skills report",
  "skills setup --dry-run --no-probe",
  "count prose.txt",
  "count base64.txt",
  "count long-words.txt",
  "count prose.txt --model gpt-6.2-sol",
  "count base64.txt --model gpt-6.2-sol",
  "count long-words.txt --model gpt-6.2-sol",
];
/** Real words, so that some take several tokens. They are drawn at random, so that no section is repeated. */
const WORDS = readFileSync(join(ROOT, "docs/skills.md"), "utf8").match(/[^\s#:|`<@-]+/g) ?? [];

process.exitCode = await withScratch(async ({ folder, home }) => {
  const folders = SCALES.map((scale) => writeInputs(join(folder, `${scale}`), scale));
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log("| Command | Small: CPU s, MB | Large: CPU s, MB | Ratio |\n|---|---|---|---|");
  const ratios = COMMANDS.map((command) => {
    const rounds = Array.from({ length: ROUNDS }, () => folders.map((cwd) => measureRun(command, cwd, home)));
    const sizes = SCALES.map((_, index) => {
      const middle = (key: "seconds" | "megabytes"): number =>
        median(rounds.map((runs) => runs[index]?.[key] ?? 0)) ?? 0;
      return { seconds: middle("seconds"), megabytes: middle("megabytes") };
    });
    const ratio = (sizes[1]?.seconds ?? 0) / (sizes[0]?.seconds ?? 0);
    const cells = sizes.map(({ seconds, megabytes }) => `${seconds.toFixed(2)}, ${megabytes.toFixed(0)}`);
    console.log(`| \`${command}\` | ${cells.join(" | ")} | ${ratio.toFixed(1)} |`);
    return ratio;
  });
  return ratios.every((ratio) => ratio <= TARGET) ? 0 : 1;
});

/** CPU time, of all threads, depends less than wall time on what else the machine is doing. */
function measureRun(command: string, cwd: string, home: string): { seconds: number; megabytes: number } {
  // A child inherits the peak memory of this process, so GNU time runs the command and measures it.
  const argv = ["/usr/bin/time", "--format=%M", Bun.argv[2] ?? BINARY, ...command.split(" ")];
  const { success, stderr, resourceUsage } = Bun.spawnSync(argv, { cwd, env: { HOME: home }, stdout: "ignore" });
  if (!success) throw new Error(`${command} failed: ${stderr}`);
  return {
    seconds: Number(resourceUsage.cpuTime.total) / 1e6,
    megabytes: Number(`${stderr}`.trim().split("\n").at(-1)) / 1024,
  };
}

/** At scale 1: 100 skills with a 6 KB body and a 3 KB bundled file, a 60 KB CLAUDE.md, and texts of 1.6 MB. */
function writeInputs(repo: string, scale: number): string {
  const random = seededRandom(scale);
  const words = (length: number): string =>
    Array.from({ length }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
  const sections = (length: number): string =>
    Array.from(
      { length },
      () => `## ${words(3)}\n\n${words(70)}\n\n\`\`\`sh\n${words(20)}\n\`\`\`\n\n- ${words(40)}\n`,
    ).join("\n");
  for (const name of [".git", "notes"]) mkdirSync(join(repo, name), { recursive: true });
  for (let index = 0; index < 100 * scale; index++) {
    const skill = join(repo, ".claude/skills", `skill-${index}`);
    mkdirSync(skill, { recursive: true });
    writeFileSync(
      join(skill, "SKILL.md"),
      `---\nname: skill-${index}\ndescription: Use when ${words(40)}\n---\nSee notes.md.\n\n${sections(8)}`,
    );
    writeFileSync(join(skill, "notes.md"), words(500));
  }
  writeFileSync(join(repo, "notes/CLAUDE.md"), sections(80 * scale));

  const size = 1_600_000 * scale;
  const noise = new Uint8Array(size).map(() => 256 * random());
  writeFileSync(join(repo, "prose.txt"), Buffer.alloc(size, words(200_000)));
  writeFileSync(join(repo, "base64.txt"), noise.subarray(0, 0.75 * size).toBase64());
  writeFileSync(
    join(repo, "long-words.txt"),
    noise.map((byte, index) => (index % 400 ? 97 + (byte % 26) : 32)),
  );
  return repo;
}

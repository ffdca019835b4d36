/** Times `skills scan` on 100 and on 1,000 made-up skills, interleaved. Exits 1 if ten times the skills take over ten times as long. */
import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { run, withScratch } from "../src/lib/scratch.ts";
import { median, seededRandom } from "../src/lib/statistics.ts";
import { asList, dig } from "../src/lib/values.ts";
import { BINARY } from "./compile.ts";

const SIZES = [100, 1000];
const TARGET = 10;
const ROUNDS = 7;
const WORDS = "check build release the a of schema when deploy `config.yaml` rollback every table owner and then".split(
  " ",
);

process.exitCode = await withScratch(async ({ folder, home }) => {
  const cases = SIZES.map((size) => ({ size, cwd: writeSkills(join(folder, `${size}`), size), times: [] as number[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { size, cwd, times } of cases) {
      const { stdout, stderr, milliseconds } = await run([BINARY, "skills", "scan", "--json"], {
        cwd,
        env: { HOME: home },
        timeoutSeconds: 120,
      });
      if (!stdout || asList(dig(JSON.parse(stdout), "skills")).length !== size)
        throw new Error(`the scan failed: ${stderr}`);
      times.push(milliseconds);
    }
  }
  const [few = 0, many = 0] = cases.map(({ times }) => median(times) ?? 0);
  console.log(`Median of ${ROUNDS} interleaved runs; ${cpus().length} x ${cpus()[0]?.model}; Bun ${Bun.version}\n`);
  console.log(`${SIZES[0]} skills: ${few.toFixed(0)} ms\n${SIZES[1]} skills: ${many.toFixed(0)} ms`);
  console.log(`Ratio: ${(many / few).toFixed(2)}, and the target is at most ${TARGET}`);
  return many <= TARGET * few ? 0 : 1;
});

/** Each has a body of about 6 KB in eight sections, and one bundled file of about 3 KB. */
function writeSkills(repo: string, count: number): string {
  const random = seededRandom(count);
  const words = (length: number): string =>
    Array.from({ length }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
  mkdirSync(join(repo, ".git"), { recursive: true });
  for (let index = 0; index < count; index++) {
    const skill = join(repo, ".claude/skills", `skill-${index}`);
    const sections = Array.from(
      { length: 8 },
      () => `## ${words(3)}\n\n${words(60)}\n\n\`\`\`sh\n${words(20)}\n\`\`\`\n\n- ${words(40)}\n`,
    );
    mkdirSync(skill, { recursive: true });
    writeFileSync(
      join(skill, "SKILL.md"),
      `---\nname: skill-${index}\ndescription: Use when ${words(40)}\n---\nSee notes.md.\n\n${sections.join("\n")}`,
    );
    writeFileSync(join(skill, "notes.md"), words(500));
  }
  return repo;
}

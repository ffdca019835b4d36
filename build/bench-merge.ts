/**
 * Measures `report --merge` on a folder of exports. Each is a copy of the one given, as another person's.
 *
 *     bun build/bench-merge.ts EXPORT [PEOPLE...]
 */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExportSource } from "../src/analysis/team/export-format.ts";
import { writeScratchFile } from "../src/lib/write.ts";

const BINARY = join(import.meta.dir, "../dist/token-optimizer");
const [sample = "", ...sizes] = Bun.argv.slice(2);
const text = readFileSync(sample, "utf8");
const home = mkdtempSync(join(tmpdir(), "token-optimizer-bench-"));

function writeCopy(person: number): void {
  const file: { sources: ExportSource[] } = JSON.parse(text);
  for (const source of file.sources) {
    Object.assign(source, { machine: `machine-${person}`, person: undefined, label: `Person ${person}` });
    for (const conversation of source.conversations) conversation.id = Bun.hash(conversation.id, person).toString(16);
  }
  writeScratchFile(join(home, "exports", `${person}.json`), JSON.stringify(file));
}

let written = 0;
try {
  for (const people of (sizes.length > 0 ? sizes.map(Number) : [250, 1000]).sort((a, b) => a - b)) {
    while (written < people) writeCopy(written++);
    for (const flags of [[], ["--since", "400d"]]) {
      const command = [BINARY, "report", "--merge", "exports", "--json", ...flags];
      const { stdout, resourceUsage: used } = Bun.spawnSync(command, { cwd: home, env: { HOME: home } });
      const { requests } = JSON.parse(stdout.toString()).usage.totals;
      const cost = `${(Number(used.cpuTime.total) / 1e6).toFixed(1)} s of CPU, ${Math.round(used.maxRSS / 1e6)} MB`;
      console.log(`${people} exports ${flags.join(" ")}: ${requests} requests, ${cost}`);
    }
  }
} finally {
  rmSync(home, { recursive: true });
}

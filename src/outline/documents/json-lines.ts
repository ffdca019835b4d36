import { attempt } from "../../errors.ts";
import { plural } from "../../text.ts";
import type { Section, Source, Structure } from "../source.ts";

/** Each top-level key, from the first record that has it to the last. */
export function readJsonLines(source: Source): Structure {
  const keys = new Map<string, { first: number; last: number; count: number }>();
  let records = 0;
  let invalid = 0;
  for (const [row, line] of source.lines.entries()) {
    source.checkTime();
    if (!line.trim()) continue;
    const record = attempt((): unknown => JSON.parse(line));
    if (record === undefined) invalid++;
    else records++;
    if (typeof record !== "object" || record === null || Array.isArray(record)) continue;
    for (const key of Object.keys(record)) {
      const seen = keys.get(key);
      keys.set(key, { first: seen?.first ?? row, last: row, count: (seen?.count ?? 0) + 1 });
    }
  }
  const sections = [...keys].map(([name, { first, last, count }]): Section => {
    return { name, kind: "key", first, last, label: `${name}: in ${plural(count, "record")}` };
  });
  const rest = invalid > 0 ? `; ${plural(invalid, "line")} not JSON` : "";
  return { sections, summary: `${plural(records, "record")}, one a line${rest}` };
}

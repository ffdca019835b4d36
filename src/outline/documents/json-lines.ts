import { attempt } from "../../lib/errors.ts";
import { plural } from "../../lib/text.ts";
import { type OutlineSection, type OutlineSource, type Structure, TooLarge } from "../source.ts";

/** The size limit of a record, which can take many times the size of its text once parsed. */
const MAX_RECORD = 500_000;

/** Each top-level key, from the first record that has it to the last. */
export function readJsonLines(source: OutlineSource): Structure {
  const keys = new Map<string, { first: number; last: number; count: number }>();
  let records = 0;
  let invalid = 0;
  for (const [row, line] of source.lines.entries()) {
    source.checkTime();
    if (!line.trim()) continue;
    if (line.length > MAX_RECORD) throw new TooLarge();
    const record = attempt((): unknown => JSON.parse(line));
    if (record === undefined) invalid++;
    else records++;
    if (typeof record !== "object" || record === null || Array.isArray(record)) continue;
    for (const key of Object.keys(record)) {
      const seen = keys.get(key);
      if (!seen) source.countPart();
      keys.set(key, { first: seen?.first ?? row, last: row, count: (seen?.count ?? 0) + 1 });
    }
  }
  const sections = [...keys].map(([name, { first, last, count }]): OutlineSection => {
    return { name, kind: "key", first, last, label: `${name}: in ${plural(count, "record")}` };
  });
  const rest = invalid > 0 ? `; ${plural(invalid, "line")} not JSON` : "";
  return { sections, summary: `${plural(records, "record")}, one a line${rest}` };
}

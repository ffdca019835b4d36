/** Reads and writes an export's file. */
import { Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import type { SpendRow } from "../../ledger/spend.ts";
import { UserError } from "../../lib/errors.ts";
import { readUserText } from "../../lib/files.ts";
import { toJson } from "../../lib/text.ts";
import { parseVersioned } from "../../lib/versioned-json.ts";
import {
  composeSummarySchema,
  FORMAT,
  listLeverTotals,
  type Reporters,
  type ReportSummary,
} from "../report/summary.ts";
import { type ExportSource, hasValidRows, type OlderSource, SourceSchema } from "./export-format.ts";

export type AnySource = ExportSource | OlderSource;

/** The size limit of an export, which is about a million requests. */
const MAX_BYTES = 96 * 1024 * 1024;

export function readExport(path: string, reporters: Reporters): AnySource[] {
  const { sources, older_sources: olderSources = [] } = parseExport(path, reporters);
  const isDamaged = ({ day, cost_usd, unpriced_requests }: SpendRow): boolean =>
    !/^(\d{4}-\d\d-\d\d|undated)$/.test(day) || (cost_usd === null && unpriced_requests === 0);
  const row = olderSources.flatMap(({ summary }) => summary.spend ?? []).find(isDamaged);
  if (row) throw new UserError(`${path}: wrong day or cost in the spend of ${row.day}; export it again`);
  const leverTotals = Type.Object(listLeverTotals(reporters));
  const isSound = (source: ExportSource): boolean =>
    hasValidRows(source) &&
    !Number.isNaN(Date.parse(source.made_utc)) &&
    source.conversations.every(({ levers }) => !levers || Value.Check(leverTotals, levers));
  const damaged = sources.findIndex((source) => !isSound(source));
  if (damaged >= 0) throw new UserError(`${path}: wrong value in /sources/${damaged}; export it again`);
  const all = [...sources, ...olderSources];
  if (all.every(isEmpty))
    throw new UserError(`${path} has nothing in it, since the machine that exported it found no request; leave it out`);
  return all;
}

/** The totals are indented for a reader, and each source takes one line. `hint` ends the error for no requests. */
export function renderExport(summary: ReportSummary, sources: Iterable<AnySource>, hint: string): string {
  const [lines, older]: [string[], AnySource[]] = [[], []];
  let bytes = 0;
  for (const source of sources) {
    if (isEmpty(source)) continue;
    if (source.origin === "version 1") older.push(source);
    else bytes += lines[lines.push(toJson(source)) - 1]?.length ?? 0;
    if (bytes > MAX_BYTES * 0.9) throw new UserError("the export would be too large to merge: shorten it with --since");
  }
  if (lines.length + older.length === 0) {
    throw new UserError(`nothing to export: no request was found. ${hint}`);
  }
  const head = toJson({ ...summary, version: 2, older_sources: older.length > 0 ? older : undefined }, 2);
  return `${head.slice(0, -2)},\n  "sources": [${lines.map((line) => `\n    ${line}`).join(",")}\n  ]\n}\n`;
}

/** Parses an export. A file of version 1 becomes one source, and its errors name the keys of that version. */
function parseExport(path: string, reporters: Reporters): { sources: ExportSource[]; older_sources?: OlderSource[] } {
  const older = Type.Object({ origin: Type.Literal("version 1"), summary: composeSummarySchema(reporters) });
  try {
    return parseVersioned(path, readUserText(path, MAX_BYTES), {
      schema: Type.Object({ sources: Type.Array(SourceSchema), older_sources: Type.Optional(Type.Array(older)) }),
      migrations: [(summary) => ({ sources: [], older_sources: [{ origin: "version 1", summary }] })],
      identity: { name: FORMAT, writtenBy: "report --export" },
    });
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.message.replace("/older_sources/0/summary", "")) : error;
  }
}

function isEmpty(source: AnySource): boolean {
  if (source.origin !== "version 1") return source.conversations.length === 0;
  return !source.summary.spend?.length && Object.keys(source.summary.decisions).length === 0;
}

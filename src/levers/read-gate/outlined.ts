/** What the model gets in place of an oversized result. All of a file's text in it comes from that result. */
import { basename } from "node:path";
import type { HookClient } from "../../core/client.ts";
import type { ToolRequest, ToolResult } from "../../core/event.ts";
import type { Excerpt, SizedReading } from "../../core/reading.ts";
import type { Amount } from "../../lib/stream/measure.ts";
import type { SourceFile } from "../../lib/stream/source.ts";
import { buildOutline, type Outline, type OutlineEntry } from "../../outline/outline.ts";
import { renderOutline } from "../../outline/render.ts";
import { findOutputSpan, placeResult } from "../../shell/span.ts";
import type { ReadAssessment } from "./assess.ts";
import type { GateConfig } from "./config.ts";
import { chooseOutlineBudget } from "./cost.ts";
import type { GateDecision } from "./decide.ts";
import { nameTask, OUTLINE_OPENING, spellPartCall } from "./denial.ts";

/** The outline's text, or the decision to let the result through. */
export type Outlined = Partial<GateDecision> & { text?: string };

interface ReadToOutline {
  source: SourceFile;
  reading: SizedReading;
  delivery: Amount;
  excerpts: Excerpt[];
  request?: ToolRequest;
}

/** The time limit for parsing. Together with the sizing before it, this is well inside the clients' five seconds. */
const PARSE_MILLISECONDS = 1500;

export async function outlineResult(
  assessment: ReadAssessment,
  result: ToolResult,
  client: HookClient,
): Promise<Outlined> {
  const { call, reading, delivery, config } = assessment;
  const source = reading.sized ? reading.sources[0] : undefined;
  if (!reading.sized || !source || !delivery) throw new Error("an outline needs a file");
  const { path } = source;
  const span = call.request.kind === "shell" ? findOutputSpan(reading) : undefined;
  const excerpts =
    call.request.kind === "file"
      ? [{ path, text: result.text, firstLine: result.firstLine ?? call.request.window?.first ?? 1 }]
      : span && placeResult(path, result, span);
  return excerpts
    ? outlineExcerpts({ source, reading, delivery, excerpts, request: call.request }, client, config)
    : declineOutline("lines_unknown");
}

export async function outlineExcerpts(
  subject: ReadToOutline,
  client: HookClient,
  config: GateConfig,
): Promise<Outlined> {
  const outlines: Outline[] = [];
  for (const excerpt of subject.excerpts) {
    const outline = await buildOutline(excerpt, PARSE_MILLISECONDS / subject.excerpts.length);
    if (typeof outline === "string") return declineOutline(outline);
    outlines.push(outline);
  }
  const entries = outlines.flatMap((outline) => outline.entries);
  const summary = outlines.flatMap((outline) => outline.summary ?? []).join("; then ") || undefined;
  const [opening, closing] = [wordOpening(subject), wordNextCalls(subject, entries, client, config)];
  const room = chooseOutlineBudget(subject.delivery.bytes) - Buffer.byteLength(`${opening}\n\n${closing}`);
  const body = renderOutline({ format: outlines[0]?.format ?? "", entries, summary }, room);
  return body ? { text: [opening, body.text, closing].join("\n") } : declineOutline("no_room");
}

export function declineOutline(rule: string): Outlined {
  return { decision: "pass", rule, outcome: "no_outline" };
}

function wordOpening({ source, delivery, excerpts }: ReadToOutline): string {
  const ranges = excerpts.map(
    ({ text, firstLine }) => `${firstLine}-${firstLine + text.trimEnd().split("\n").length - 1}`,
  );
  // A client may have dropped carriage returns, a byte-order mark and blank lines at the ends.
  const partial = excerpts.length > 1 || delivery.bytes + delivery.lines + 16 < source.bytes;
  const covered = `lines ${ranges.join(" and ")}${partial ? " only, so parts at the edges may go on" : ""}`;
  const name = JSON.stringify(basename(source.path));
  return `${OUTLINE_OPENING} ${name} (${delivery.bytes} bytes held back; ${covered}). L5-9 means its lines 5 to 9.`;
}

/** Picks the range that the model most likely wants: the top of the file with its imports, or else the largest part. */
function pickLikeliestRange(entries: OutlineEntry[], maxLines: number): Pick<OutlineEntry, "start" | "end"> {
  const imports = entries.find(({ kind }) => kind === "imports");
  if (imports) return { start: imports.end <= maxLines ? 1 : imports.start, end: imports.end };
  const fitting = entries.filter(({ start, end }) => end - start < maxLines);
  return fitting.sort((a, b) => b.end - b.start - (a.end - a.start))[0] ?? entries[0] ?? { start: 1, end: 1 };
}

function wordNextCalls(
  { source, reading, request }: ReadToOutline,
  entries: OutlineEntry[],
  client: HookClient,
  config: GateConfig,
): string {
  const { start, end } = pickLikeliestRange(entries, config.max_lines);
  const prompt = `<question> Read ${source.path}`;
  return [
    `- One part, or to edit: ${spellPartCall(source.path, { first: start, count: end - start + 1 }, reading.size, client, config, request)}. Ask for several ranges in one step.`,
    `- A broad question: ${client.hooks.workerCall(config.worker_agent, prompt, nameTask(source))}.`,
    "- All of it: repeat the same call, and it returns the text.",
  ].join("\n");
}

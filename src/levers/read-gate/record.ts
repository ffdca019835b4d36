/** Stores a read in the conversation's journal, and writes its lines in the decision log. */
import type { HookContext, LogLine } from "../../core/lever.ts";
import type { Amount } from "../../lib/stream/measure.ts";
import { sortLargestFirst } from "../../lib/stream/source.ts";
import { shortHash } from "../../lib/text.ts";
import { storeCall } from "../../store/calls.ts";
import type { ReadAssessment } from "./assess.ts";
import type { CallFacts, FileRange, Past } from "./journal.ts";
import { addUpCalls } from "./journal.ts";
import type { Remedy } from "./mode.ts";
import { holdsBack } from "./mode.ts";

const NOTHING: Amount = { lines: 0, bytes: 0 };

/** Records a read, and returns whether to hold it back. A read is held back only once that fact is safely stored. */
export function recordRead({ project, log }: HookContext, assessment: ReadAssessment, range?: FileRange): boolean {
  const { call, reading, delivery = NOTHING, decision, outcome, rule, config } = assessment;
  if (!outcome && delivery.bytes === 0) return false;

  const wantsToHold = holdsBack(decision);
  const calls = storeCall<Partial<CallFacts>>(project.stateDir, call, {
    delivered: { lines: delivery.lines, bytes: delivery.bytes },
    claims: wantsToHold && reading.sized ? reading.sources.map(({ real }) => shortHash(real)) : undefined,
    range,
    outlines: decision === "outline" || undefined,
  });
  if (calls?.at(-1)?.duplicate) return false;

  const past = calls && addUpCalls(calls);
  if (outcome) log({ outcome, rule, ...(wantsToHold && explainNotHeld(past, decision)), ...describeRead(assessment) });
  if (!past || past.lastHolds) return Boolean(past);

  const { lines, bytes } = past.total;
  if (delivery.bytes > 0 && (lines > config.cumulative_lines || bytes > config.cumulative_bytes)) {
    log({ outcome: "cumulative_exceeded", rule: "cumulative_discovery", details: { lines, bytes } });
  }
  return false;
}

function explainNotHeld(past: Past | undefined, remedy: Remedy): LogLine | undefined {
  if (!past) return { outcome: "recovery_unavailable", rule: "state_write_failed" };
  return past.lastHolds ? undefined : { outcome: `${remedy}_exhausted`, rule: "recovery_bound" };
}

/** A `+` after a figure marks it as a lower bound. */
function describeRead({ call, reading, delivery, estimate }: ReadAssessment): Omit<LogLine, "outcome" | "rule"> {
  if (!reading.sized) return { text: call.tool, ...reading.doubt };
  const { lines, bytes, moreLines, moreBytes } = reading.size;
  const files = sortLargestFirst(reading.sources);
  const details = {
    lines: `${lines}${moreLines ? "+" : ""}`,
    bytes: `${bytes}${moreBytes ? "+" : ""}`,
    delivered_bytes: delivery?.bytes,
    files: files.length > 1 ? files.length : undefined,
    est_saving_usd: estimate?.saving_usd.toFixed(4),
    est_cost_usd: estimate?.cost_usd.toFixed(4),
  };
  return { text: call.tool, details, target: files[0]?.path };
}

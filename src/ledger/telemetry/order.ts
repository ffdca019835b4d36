/** Puts a conversation's telemetry in order. Its events come in any order, in any number of logs, and some come twice. */
import { findStartTime } from "../../core/ledger.ts";
import type { UsageRecord } from "../../core/logs.ts";
import { type Label, type Part, startPart } from "../part.ts";

interface TimedLabel {
  time: number;
  label: Label;
  length: number;
}

/** Merges a conversation's parts, and those of subagents that have their own sessions, into one part in time order. */
export function mergeInOrder(conversation: string, parts: Part[]): Part {
  const requests = new Map<string, UsageRecord>();
  const entries = new Map<string, TimedLabel>();
  for (const { facts, labels, lengths, times = [], ...part } of parts) {
    const worker = facts.conversation === conversation ? undefined : facts.conversation;
    for (const request of part.requests) {
      requests.getOrInsert(
        `${worker} ${request.id}`,
        worker ? { ...request, actor: "worker", thread: worker } : request,
      );
    }
    const placed = worker ? labels.map((label) => ({ ...label, thread: worker }) as Label) : labels;
    const names = placed.map((label) => JSON.stringify(label));
    for (const [entry, index] of part.entries.entries()) {
      const [time = 0, length = 0] = [times[entry], lengths[entry]];
      entries.getOrInsert(`${time} ${length} ${names[index]}`, { time, label: placed[index] as Label, length });
    }
  }
  const merged = startPart({ conversation, cwd: undefined, setup: {} });
  const ordered = [...entries.values()].sort((a, b) => a.time - b.time);
  merged.labels = ordered.map(({ label }) => label);
  merged.entries = ordered.map((_, index) => index);
  merged.lengths = ordered.map(({ length }) => length);
  merged.requests = [...requests.values()].sort((a, b) => findStartTime(a) - findStartTime(b));
  // A request is placed by when it was sent, since a tool can finish before the answer that called it.
  let position = 0;
  for (const request of merged.requests) {
    while (position < ordered.length && (ordered[position] as TimedLabel).time <= findStartTime(request)) position++;
    merged.positions.push(position);
  }
  return merged;
}

/** What the two ends of a conversation's transcript say about its size and its cache. */
import type { EventOrigin } from "../core/event.ts";
import type { TranscriptFormat } from "../core/hooks.ts";
import { promptSize, type Tokens } from "../core/prices.ts";
import { attempt } from "../lib/errors.ts";
import { forEachRow } from "../lib/json-lines.ts";
import { findInTail } from "./transcript-tail.ts";

export interface LastRequest {
  time: number;
  model: string;
  tokens: Tokens;
}

export function findLastRequest(event: EventOrigin, format: TranscriptFormat): LastRequest | undefined {
  return findInTail(event.transcript, format.usageMark, (row) => {
    const [tokens, time] = [format.tokensOf(row), Date.parse(`${row.timestamp}`)];
    const model = event.model ?? format.modelOf?.(row);
    return tokens && promptSize(tokens) > 0 && time && model ? { time, model, tokens } : undefined;
  });
}

/** When the last request was sent, which is when its cache's lifetime began. A long answer can end minutes later. */
export function findLastStart({ transcript }: EventOrigin, { turns }: TranscriptFormat, last: LastRequest): number {
  if (!turns) return last.time;
  let answer: unknown;
  let start: number | undefined;
  findInTail(transcript, '"timestamp"', (row) => {
    const [id, time] = [turns.identifyAnswer(row), Date.parse(`${row.timestamp}`)];
    if (answer === undefined) answer = time === last.time ? id : undefined;
    // A tool's result can be logged between two rows of the answer.
    else if (id === answer) start = undefined;
    else if (id !== undefined) return true;
    else if (turns.isInput(row) && time <= last.time) start ??= time;
    return undefined;
  });
  return start ?? last.time;
}

/** Whether there was a compaction after a time. The last request's size is then no longer the context's. */
export function isCompactedSince(
  { transcript }: EventOrigin,
  { compactionType }: TranscriptFormat,
  time: number,
): boolean {
  const latest = findInTail(transcript, `"${compactionType}"`, ({ type, subtype, timestamp }) =>
    (subtype ?? type) === compactionType ? Date.parse(`${timestamp}`) : undefined,
  );
  return latest !== undefined && !(latest < time);
}

/** The size of the conversation's first request, which stands for that of a new conversation. */
export function readFirstSize({ transcript = "" }: EventOrigin, format: TranscriptFormat): number {
  let size = 0;
  attempt(() =>
    forEachRow(transcript, [format.usageMark], (row) => {
      const tokens = row && format.tokensOf(row);
      size = tokens ? promptSize(tokens) : 0;
      return size === 0;
    }),
  );
  return size;
}

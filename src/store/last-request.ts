/** What the two ends of a conversation's transcript say about its size and its cache. */
import type { EventOrigin } from "../core/event.ts";
import type { TranscriptFormat } from "../core/hooks.ts";
import { promptSize, type Tokens } from "../core/prices.ts";
import { attempt } from "../lib/errors.ts";
import { eachRow } from "../lib/json-lines.ts";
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

/** After a compaction, the last request's size is no longer the context's. */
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
    eachRow(transcript, [format.usageMark], (row) => {
      const tokens = row && format.tokensOf(row);
      size = tokens ? promptSize(tokens) : 0;
      return size === 0;
    }),
  );
  return size;
}

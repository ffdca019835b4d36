/**
 * A part is what one log says of one conversation, without its text. It holds only what was logged, in the order in
 * which it was logged, so a later reading can add to it. Sizes in tokens, repeats and prices are worked out from it.
 */
import type { LoggedItem } from "../core/ledger.ts";
import type { LimitReading } from "../core/limits.ts";
import { type ClientSetup, type Milestone, MOST_OUTPUT_ERROR, type UsageRecord } from "../core/logs.ts";
import { contextAfter, promptSize } from "../core/prices.ts";
import type { Sender } from "../core/telemetry.ts";
import type { LoggedLocation } from "./places.ts";

export interface Part {
  facts: PartFacts;
  requests: UsageRecord[];
  /** For each request, how many entries came before it. */
  positions: number[];
  /** The entries are items and milestones. Each is the index of its label, and has a length in characters. */
  entries: number[];
  lengths: number[];
  labels: Label[];
  /** What levers noted about an item, by the index of its entry and by lever id. */
  notes: Record<number, Record<string, unknown>>;
  /** Each entry's tokens, where they cannot be worked out again: version 1 of the history kept only the result. */
  tokens?: number[];
  /** Each entry's time, in a part of telemetry. */
  times?: number[];
}

export interface PartFacts extends LoggedLocation {
  /** The hash of the client's session id. */
  conversation: string;
  /** The client's session id. Version 1 of the history kept neither this nor the branch. */
  session?: string;
  branch?: string;
  setup: ClientSetup;
  /** Who sent the part, if it is telemetry. */
  sender?: Sender;
  lacksStart?: boolean;
  isBackup?: boolean;
  /** The time of the part's latest reading of a limit, if it has any. */
  limitsUntil?: number;
  /** The time of its latest dated request. Version 1 of the history did not keep it. */
  requestsUntil?: number;
  /** Its source logged a remainder, which holds any requests that the client has deleted. */
  hasRemainders?: boolean;
  /** The start times of the part's running totals. */
  series?: number[];
  /** The ids of the running totals whose remainders are stored as requests, as in version 1 of the history. */
  settledTotals?: string[];
}

/** `opening` starts a new context where no compaction was logged. It is needed only in a part that has `tokens`. */
export type Label = ItemLabel | Milestone | { kind: "opening"; thread?: string };

/** What many items have in common. */
export interface ItemLabel extends Omit<LoggedItem, "characters" | "notes"> {
  kind: "item";
  thread?: string;
}

/** What can differ between the records of one request. */
export type RequestFigures = Pick<UsageRecord, "tokens" | "terms" | "missReason" | "billedUsd" | "isEstimated">;

export function startPart(facts: PartFacts): Part {
  return { facts, requests: [], positions: [], entries: [], lengths: [], labels: [], notes: {} };
}

/**
 * Copies a repeat's figures to the first record if they are fuller. A streamed answer is logged several times as it
 * grows.
 */
export function keepFullest(first: RequestFigures, repeat: RequestFigures): void {
  if (!isFuller(repeat, first)) return;
  first.tokens = repeat.tokens;
  first.isEstimated = repeat.isEstimated;
  if (repeat.terms) first.terms = repeat.terms;
  if (repeat.missReason) first.missReason = repeat.missReason;
  if (repeat.billedUsd !== undefined) first.billedUsd = repeat.billedUsd;
}

/** A final count wins over an estimate, and an estimate over the count that an answer began with. */
function isFuller({ tokens, isEstimated }: RequestFigures, first: RequestFigures): boolean {
  if (!isEstimated === !first.isEstimated) return contextAfter(tokens) >= contextAfter(first.tokens);
  if (first.isEstimated) return promptSize(tokens) >= promptSize(first.tokens);
  return tokens.output > MOST_OUTPUT_ERROR * first.tokens.output;
}

export function listPartReadings({ labels }: Part): LimitReading[] {
  return labels.flatMap((label) => (label.kind === "limit" ? label.reading : []));
}

/** Visits a part's requests and entries in the order in which they were logged. */
export function walkPart(
  { requests, positions, entries, labels }: Part,
  visitRequest: (request: UsageRecord) => void,
  visitEntry: (label: Label, entry: number) => void,
): void {
  let request = 0;
  for (let entry = 0; entry <= entries.length; entry++) {
    while (request < requests.length && (positions[request] as number) <= entry)
      visitRequest(requests[request++] as UsageRecord);
    if (entry < entries.length) visitEntry(labels[entries[entry] as number] as Label, entry);
  }
}

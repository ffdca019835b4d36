/** Spend by conversation and by the size of the context that each request sent. */
import type { ListedConversation } from "../../ledger/listing.ts";
import { type Spend, totalOf } from "../../ledger/spend.ts";
import { CONTEXT_SIZES, type ConversationTotals, type TotalRow } from "../../ledger/totals.ts";
import { dayOf, minuteOf } from "../../lib/local-time.ts";
import type { ConversationNames } from "../conversation/names.ts";

export interface ConversationSpend extends Spend, ConversationNames {
  /** Our hash of the client's own id, as in the decision log. */
  id: string;
  session_id: string | undefined;
  client: string;
  project: string | undefined;
  branch: string | undefined;
  /** The local day of the conversation's first request in the period. */
  started: string;
  started_at: string | undefined;
}

export interface ContextSizeSpend extends Spend {
  /** Null for spend that a log gives only as a total, which has no size. */
  from_tokens: number | null;
  /** The upper bound. Null for the largest size, and for spend that has no size. */
  below_tokens: number | null;
}

export const DEAREST_CONVERSATIONS = 5;

export function describeConversation(
  listed: ListedConversation,
  { start, rows }: ConversationTotals,
): ConversationSpend {
  const { id, session, client, repository, folder, cwd, branch } = listed;
  return {
    id,
    session_id: session,
    client,
    project: repository ?? folder ?? cwd,
    branch,
    started: dayOf(start ?? Number.NaN),
    started_at: toTimestamp(start),
    ...totalOf(rows),
  };
}

/** A time as JSON has it: in ISO 8601, and in UTC. */
export function toTimestamp(time: number | null | undefined): string | undefined {
  return new Date(time ?? Number.NaN).toJSON() ?? undefined;
}

/** Formats a JSON timestamp in the user's time zone, to the minute. */
export function showMinute(timestamp: string | undefined): string {
  return minuteOf(Date.parse(timestamp ?? ""));
}

/** Smallest first. */
export function sumByContextSize(rows: TotalRow[]): ContextSizeSpend[] {
  const bySize = Map.groupBy(rows, ({ size }) => size);
  const sizes = [...CONTEXT_SIZES, null].map((size, index) => ({
    from_tokens: size,
    below_tokens: CONTEXT_SIZES[index + 1] ?? null,
    ...totalOf(bySize.get(size) ?? []),
  }));
  return sizes.filter(({ requests }) => requests > 0);
}

/** Sorts the dearest first, and unpriced rows by their tokens. */
export function compareSpend(a: Spend, b: Spend): number {
  return (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || sumSpendTokens(b) - sumSpendTokens(a);
}

export function sumSpendTokens(spend: Spend): number {
  return spend.input_tokens + spend.cache_write_tokens + spend.cache_read_tokens + spend.output_tokens;
}

/** Spend by conversation and by the size of the context that each request sent, from one pass over the ledger. */
import { type Aside, type Ledger, listRequests } from "../../core/ledger.ts";
import { promptSize } from "../../core/prices.ts";
import { dayOf, type Spend, spendOf, totalOf } from "../../ledger/spend.ts";

export interface ConversationSpend extends Spend {
  id: string;
  client: string;
  project: string | undefined;
  /** The day of its first request in the period. */
  started: string;
}

export interface ContextSizeSpend extends Spend {
  /** Null for spend that a log gives only as a total, which has no size. */
  from_tokens: number | null;
  /** Null for the largest size too. */
  below_tokens: number | null;
}

const SIZE_STEPS = [0, 50_000, 100_000, 200_000, 400_000];

/** Conversations come dearest first, and sizes smallest first. */
export function tallyConversations(ledger: Ledger): { conversations: ConversationSpend[]; sizes: ContextSizeSpend[] } {
  const bySize = new Map<number | null, Spend[]>([...SIZE_STEPS, null].map((size) => [size, []]));
  const conversations = ledger.flatMap((conversation) => {
    const requests = listRequests(conversation);
    if (requests.length === 0) return [];
    const spends = [...Map.groupBy(requests, findSizeStep)].map(([size, own]) => {
      const spend = spendOf(own, conversation.prices);
      bySize.get(size)?.push(spend);
      return spend;
    });
    const start = requests.reduce(
      (first, { time }) => (time < first || Number.isNaN(first) ? time : first),
      Number.NaN,
    );
    const { id, client, repository, folder, cwd } = conversation;
    return { id, client, project: repository ?? folder ?? cwd, started: dayOf(start), ...totalOf(spends) };
  });
  const sizes = [...bySize].map(([size, spends], index) => ({
    from_tokens: size,
    below_tokens: SIZE_STEPS[index + 1] ?? null,
    ...totalOf(spends),
  }));
  return { conversations: conversations.sort(compareSpend), sizes: sizes.filter(({ requests }) => requests > 0) };
}

/** Dearest first. Tokens decide between those that have no price. */
export function compareSpend(a: Spend, b: Spend): number {
  return (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || countTokens(b) - countTokens(a);
}

export function countTokens(spend: Spend): number {
  return spend.input_tokens + spend.cache_write_tokens + spend.cache_read_tokens + spend.output_tokens;
}

function findSizeStep({ tokens, purpose }: Aside): number | null {
  const size = promptSize(tokens);
  return purpose === "unitemised" ? null : (SIZE_STEPS.findLast((step) => step <= size) ?? 0);
}

/** What large reads have cost, and what the gate would have saved of that. */
import type { Remedy } from "../../core/config.ts";
import { PRICES_DATE } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import { carriesOf } from "../../ledger/carry.ts";
import { openPricing } from "../../ledger/pricing.ts";
import { type Scope, type Skipped, scanUsage } from "../../ledger/scan.ts";
import { spendOf, totalOf } from "../../ledger/spend.ts";
import { followTimeline, type Timeline } from "../../ledger/timeline.ts";
import { type PastRead, pastReads, type Range, REACTIONS, replay } from "../../levers/read-gate/replay.ts";
import type { Config } from "../../levers/table.ts";
import { sum } from "../../lib/statistics.ts";
import { type Amount, exceededLimit, type Limits } from "../../lib/stream/measure.ts";
import { type Recommendation, recommend } from "./recommend.ts";

export interface Option extends Limits {
  mode: Remedy;
  held_back: number;
  net_saving_usd: Range;
  /** Undefined with no priced bill. */
  share_of_bill: Range | undefined;
  /** The expected saving on each client. */
  by_client: Record<string, number>;
}

export interface Forecast {
  basis: "estimated";
  prices_date: string;
  /** Conversations at their repository's own prices. */
  own_price_conversations: number;
  conversations: number;
  /** Measured. `cost_usd` leaves out the unpriced requests, and so does every other figure. */
  bill: { requests: number; unpriced_requests: number; cost_usd: number | null };
  large_reads: Limits & {
    count: number;
    edited_later: number;
    cost_usd: number | undefined;
    share_of_bill: number | undefined;
  };
  files: { path: string; reads: number; cost_usd: number }[];
  options: Option[];
  assumptions: typeof REACTIONS;
  skipped: Skipped;
  recommendation: Recommendation;
}

const THRESHOLDS = [200, 350, 500, 1000, 2000];
const REMEDIES: Remedy[] = ["redirect", "outline"];
const TOP_FILES = 10;

export function forecast(project: Project<Config>, scope: Scope, progress: (share: number) => void): Forecast {
  const { config } = project;
  const { pricerOf, pricesOf, countRepriced } = openPricing(project, scope);
  const options = REMEDIES.flatMap((mode) => limitsToTry(config).map((limits) => emptyOption(mode, limits)));
  const isLarge = (amount: Amount): boolean => options.some((option) => exceededLimit(amount, option));
  const large: PastRead[] = [];

  const play = (timeline: Timeline): void => {
    const prices = pricesOf(timeline.conversation);
    const reads = pastReads(timeline, carriesOf(timeline, pricerOf(timeline.conversation)), isLarge);
    large.push(...reads.filter(({ step }) => exceededLimit(step, config) && !step.acts));
    for (const option of options) {
      const { mode, max_lines, max_bytes } = option;
      const savings = replay(reads, timeline, { ...config, prices, mode, max_lines, max_bytes });
      add(option, savings, timeline.conversation.client.id);
    }
  };
  const scan = scanUsage(scope, { progress, follow: (conversation) => followTimeline(conversation, isLarge, play) });

  const conversations = scan.conversations.filter(({ requests }) => requests.length > 0);
  const { requests, unpriced_requests, cost_usd } = totalOf(
    conversations.map((one) => spendOf(one.requests, pricerOf(one))),
  );
  const bill = { requests, unpriced_requests, cost_usd: requests > 0 ? cost_usd : null };
  const total = bill.cost_usd;
  for (const option of options) {
    const { low, expected, high } = option.net_saving_usd;
    option.share_of_bill = total ? { low: low / total, expected: expected / total, high: high / total } : undefined;
  }
  const cost = total ? sum(large.map(costOf)) : undefined;
  return {
    basis: "estimated",
    prices_date: PRICES_DATE,
    own_price_conversations: countRepriced(conversations),
    conversations: conversations.length,
    bill,
    large_reads: {
      max_lines: config.max_lines,
      max_bytes: config.max_bytes,
      count: large.length,
      edited_later: large.filter(({ editedLater }) => editedLater).length,
      cost_usd: cost,
      share_of_bill: total && cost !== undefined ? cost / total : undefined,
    },
    files: total ? dearestFiles(large) : [],
    options,
    assumptions: REACTIONS,
    skipped: scan.skipped,
    recommendation: recommend(options, bill, config),
  };
}

/** The config's own limits among them. The limit in bytes keeps its proportion to the one in lines. */
function limitsToTry({ max_lines: lines, max_bytes: bytes }: Config): Limits[] {
  const all = [...new Set([...THRESHOLDS, lines])].sort((a, b) => a - b);
  return all.map((max_lines) => ({ max_lines, max_bytes: Math.min(2 ** 30, Math.ceil((bytes * max_lines) / lines)) }));
}

function emptyOption(mode: Remedy, limits: Limits): Option {
  const nothing = { low: 0, expected: 0, high: 0 };
  return { mode, ...limits, held_back: 0, net_saving_usd: nothing, share_of_bill: undefined, by_client: {} };
}

function add(option: Option, savings: Range[], client: string): void {
  option.held_back += savings.length;
  for (const side of ["low", "expected", "high"] as const) {
    option.net_saving_usd[side] += sum(savings.map((saving) => saving[side]));
  }
  option.by_client[client] = (option.by_client[client] ?? 0) + sum(savings.map(({ expected }) => expected));
}

/** An unpriced read adds nothing, as its requests add nothing to the bill. */
function costOf({ tokens, carry }: PastRead): number {
  return tokens * carry || 0;
}

function dearestFiles(reads: PastRead[]): Forecast["files"] {
  return [...Map.groupBy(reads, ({ step }) => step.paths[0] ?? "")]
    .map(([path, own]) => ({ path, reads: own.length, cost_usd: sum(own.map(costOf)) }))
    .sort((a, b) => b.cost_usd - a.cost_usd)
    .slice(0, TOP_FILES);
}

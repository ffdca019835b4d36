/** What large reads have cost, and what the gate would have saved of that under each of its settings. */
import { hasHooks } from "../../core/client.ts";
import { priceConversation } from "../../core/cost.ts";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { Recommendation } from "../../ledger/advisor.ts";
import type { EstimateRange, Scenario } from "../../ledger/capabilities.ts";
import { priceCarries } from "../../ledger/replay/resize.ts";
import { percent } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import type { SizeLimits } from "../../lib/stream/measure.ts";
import { findExceededLimit } from "../../lib/stream/measure.ts";
import type { GateConfig } from "./config.ts";
import type { Remedy } from "./mode.ts";
import type { PastCall } from "./notes.ts";
import { listCalls, shareFile } from "./notes.ts";
import type { GateContext, Hold } from "./simulate.ts";
import { findHolds, REACTIONS, simulateGate } from "./simulate.ts";

export interface Option extends SizeLimits {
  mode: Remedy;
  held_back: number;
  /** Undefined if none of the reads that the option holds back can be priced. */
  net_saving_usd: EstimateRange | undefined;
  share_of_bill: EstimateRange | undefined;
  /** The expected saving on each client that has a price. */
  by_client: Record<string, number>;
}

export interface LargeReads extends SizeLimits {
  count: number;
  edited_later: number;
  cost_usd: number | undefined;
  share_of_bill: number | undefined;
  /** The names of the clients whose reads are not counted, because the gate does not run on them. Absent if none. */
  without_clients?: string[];
}

export interface GateForecast {
  /** Undefined if the gate runs on none of the conversations' clients. */
  large_reads: LargeReads | undefined;
  files: { path: string; reads: number; cost_usd: number }[];
  options: Option[];
  assumptions: typeof REACTIONS;
}

/** If the ledger is a sample, `countOf` says how many conversations each one stands for. */
interface ForecastContext extends GateContext {
  countOf(conversation: Conversation): number;
}

const THRESHOLDS = [200, 350, 500, 1000, 2000];
const REMEDIES: Remedy[] = ["redirect", "outline"];
const TOP_FILES = 10;
/** A smaller saving would be lost in the error of the assumptions. */
const WORTHWHILE_SHARE = 0.01;
/** The config's limits stay unless others save this many times as much. */
const WORTH_A_CHANGE = 1.1;
const HOLDOUT_PERCENT = 20;

const knownSavings = new WeakMap<Conversation, Map<string, EstimateRange>>();

export function describeGate(
  ledger: Ledger,
  context: ForecastContext,
  bill: number | null,
): { fields: GateForecast; recommendation: Recommendation } {
  const { config } = context;
  const used = context.clients.filter(({ id }) => ledger.some(({ client }) => client === id));
  const without = used.filter((client) => !hasHooks(client)).map(({ name }) => name);
  if (without.length > 0 && without.length === used.length) {
    return {
      fields: { large_reads: undefined, files: [], options: [], assumptions: REACTIONS },
      recommendation: { verdict: "will not pay", text: `The gate does not run on ${without.join(" or ")}.` },
    };
  }
  const settings = listSettings(config);
  const isLarge = (call: PastCall): boolean =>
    call.kind === "read" && settings.some((one) => findExceededLimit(call, one));
  const affected = ledger.filter(({ threads }) => threads.some((thread) => listCalls(thread).some(isLarge)));
  const clients = [...new Set(ledger.filter(priceConversation).map(({ client }) => client))];
  const options = settings.map((one) => tryOption(affected, one, context, clients, bill));
  const { large_reads, files } = describeLargeReads(affected, context, bill);
  if (without.length > 0) large_reads.without_clients = without;
  const fields = { large_reads, files, options, assumptions: REACTIONS };
  return { fields, recommendation: recommend(options, config) };
}

/**
 * Lists the settings to try, including the config's own. The limit in bytes keeps its proportion to the limit in lines.
 */
export function listSettings({ max_lines: lines, max_bytes: bytes }: GateConfig): (SizeLimits & { mode: Remedy })[] {
  const all = [...new Set([...THRESHOLDS, lines])].sort((a, b) => a - b);
  return REMEDIES.flatMap((mode) =>
    all.map((max_lines) => ({ mode, max_lines, max_bytes: Math.min(2 ** 30, Math.ceil((bytes * max_lines) / lines)) })),
  );
}

function tryOption(
  ledger: Ledger,
  setting: SizeLimits & { mode: Remedy },
  { config: current, clients, countOf }: ForecastContext,
  pricedClients: string[],
  bill: number | null,
): Option {
  const config = { ...current, ...setting };
  const held = ledger.flatMap((conversation) => {
    const client = clients.filter(hasHooks).find(({ id }) => id === conversation.client);
    const own = client ? conversation.threads.flatMap((thread) => findHolds(thread, conversation, client, config)) : [];
    return own.length > 0 ? { conversation, holds: own, count: countOf(conversation) } : [];
  });
  const holds = held.flatMap((one) => one.holds);
  const option = { ...setting, held_back: Math.round(sum(held.map((one) => one.count * one.holds.length))) };
  if (!bill || (holds.length > 0 && !holds.some(({ isPriced }) => isPriced))) {
    return { ...option, net_saving_usd: undefined, share_of_bill: undefined, by_client: {} };
  }
  const each = held.map((one) => ({ ...one, saving: priceHolds(one.conversation, one.holds, { config, clients }) }));
  const total = (scenario: Scenario, some = each): number =>
    sum(some.map(({ count, saving }) => count * saving[scenario]));
  const [low, expected, high] = [total("low"), total("expected"), total("high")];
  return {
    ...option,
    net_saving_usd: { low, expected, high },
    share_of_bill: { low: low / bill, expected: expected / bill, high: high / bill },
    by_client: Object.fromEntries(
      pricedClients.map((id) => [
        id,
        total(
          "expected",
          each.filter(({ conversation }) => conversation.client === id),
        ),
      ]),
    ),
  };
}

/** Neighbouring limits often hold back the same reads, and those are simulated once. */
function priceHolds(conversation: Conversation, holds: Hold[], context: GateContext): EstimateRange {
  const key = [context.config.mode, ...holds.map(({ read }) => `${read.step} ${read.bytes}`)].join();
  return knownSavings
    .getOrInsertComputed(conversation, () => new Map())
    .getOrInsertComputed(key, () => {
      const before = priceConversation(conversation);
      const save = (scenario: Scenario): number =>
        before - sum(simulateGate([conversation], context, scenario).map(priceConversation));
      return { low: save("low"), expected: save("expected"), high: save("high") };
    });
}

/** An unpriced read is counted and adds no cost, as its requests add nothing to the bill. */
function describeLargeReads(
  ledger: Ledger,
  { config: { max_lines, max_bytes }, countOf }: ForecastContext,
  bill: number | null,
): { large_reads: LargeReads; files: GateForecast["files"] } {
  const reads = ledger.flatMap((conversation) =>
    conversation.threads.flatMap((thread) => {
      const [calls, carries] = [listCalls(thread), priceCarries(thread.steps, conversation.prices)];
      return calls.flatMap((call, index) => {
        if (call.kind !== "read" || call.acts || !findExceededLimit(call, { max_lines, max_bytes })) return [];
        const editedLater = calls.slice(index).some((later) => later.kind === "edit" && shareFile(later, call));
        return {
          path: call.paths[0] ?? "",
          editedLater,
          count: countOf(conversation),
          cost: call.item.tokens * (carries[call.step] ?? 0),
        };
      });
    }),
  );
  const priced = bill ? reads.filter(({ cost }) => !Number.isNaN(cost)) : [];
  const countUp = (some: typeof reads): number => Math.round(sum(some.map(({ count }) => count)));
  const costOf = (some: typeof reads): number => sum(some.map(({ cost }) => cost));
  const cost =
    bill && (priced.length > 0 || reads.length === 0) ? sum(priced.map((one) => one.count * one.cost)) : undefined;
  return {
    large_reads: {
      max_lines,
      max_bytes,
      count: countUp(reads),
      edited_later: countUp(reads.filter(({ editedLater }) => editedLater)),
      cost_usd: cost,
      share_of_bill: bill && cost !== undefined ? cost / bill : undefined,
    },
    files: [...Map.groupBy(priced, ({ path }) => path)]
      .map(([path, own]) => ({ path, reads: own.length, cost_usd: costOf(own) }))
      .sort((a, b) => b.cost_usd - a.cost_usd)
      .slice(0, TOP_FILES),
  };
}

function recommend(options: Option[], config: GateConfig): Recommendation {
  const merit = ({ net_saving_usd, max_lines }: Option): number =>
    (net_saving_usd?.expected ?? 0) * (max_lines === config.max_lines ? WORTH_A_CHANGE : 1);
  const worthwhile = options.filter((option) => (option.share_of_bill?.expected ?? 0) >= WORTHWHILE_SHARE);
  const [best] = worthwhile.sort((a, b) => merit(b) - merit(a));
  if (!best && options.some(({ net_saving_usd }) => !net_saving_usd)) {
    const text =
      "The worker's model or the one that made the large reads has no price. Give it one under prices in the config.";
    return { verdict: "no data", text };
  }
  if (!best?.share_of_bill) {
    const text = `The gate will not pay here: no setting is expected to save ${percent(WORTHWHILE_SHARE)} of the bill.`;
    return { verdict: "will not pay", text };
  }

  const { low, expected, high } = best.share_of_bill;
  const client = Object.entries(best.by_client).sort(([, a], [, b]) => b - a)[0]?.[0];
  const setup = {
    client,
    mode: best.mode,
    ...(best.max_lines !== config.max_lines && { "max-lines": best.max_lines, "max-bytes": best.max_bytes }),
    ...(low < 0 && config.holdout_percent === 0 && { holdout: HOLDOUT_PERCENT }),
  };
  const flags = Object.entries(setup).map(([flag, value]) => `--${flag} ${value}`);
  const saving = `an estimated ${percent(expected)} of the bill (${percent(low)} to ${percent(high)})`;
  const doubt = low < 0 ? " It could also cost money, so keep a holdout, which report will measure it against." : "";
  return {
    verdict: "pays",
    text: `Use ${best.mode} mode from ${best.max_lines} lines: it would have saved ${saving}.${doubt}`,
    command: `token-optimizer setup ${flags.join(" ")}`,
    setup,
  };
}

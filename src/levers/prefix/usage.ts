/** What a whole history listed and used, from its stored totals. */

import type { Summary } from "../../ledger/totals.ts";
import type { PrefixCut, PrefixText } from "./capability.ts";

/** The least history on which anything is called unused. */
const ENOUGH = { conversations: 10, days: 7 };
const DAY_MILLISECONDS = 86_400_000;
/** What the user has installed today is judged from this many of their latest conversations. */
const RECENT_CONVERSATIONS = 30;
/** Loads on older versions are included until this many are known. */
const ENOUGH_LOADS = 5;
const VERSION = /^\d+\.\d+\.\d+$/;

/** A number of conversations, and when the first and the last of them began. */
export interface ConversationSpan {
  count: number;
  first: number;
  last: number;
}

export interface PrefixEntry extends PrefixText, ConversationSpan {
  /** What the text cost in the conversations that have a price. */
  usd: number;
}

export interface Usage {
  used: Set<string>;
  /** The texts that a recent conversation still listed, in the order of their names. */
  listings: PrefixEntry[];
  /** The texts by part, and then by name, including those that are no longer listed. */
  byName: Map<string, Map<string, PrefixEntry>>;
  /** The folders of the recent conversations. */
  folders: string[];
}

/** The loads of deferred tools on the newest versions in a history, from `oldest` to `newest`. */
export interface Loads {
  count: number;
  missed: number;
  oldest: string;
  newest: string;
}

const usages = new WeakMap<Summary[], Usage>();

export function tallyUsage(summaries: Summary[]): Usage {
  return usages.getOrInsertComputed(summaries, () => {
    const dated = summaries.filter(({ totals }) => totals.start !== null);
    const recent = dated.sort((a, b) => findStart(a) - findStart(b)).slice(-RECENT_CONVERSATIONS);
    const since = recent[0] ? findStart(recent[0]) : 0;
    const byName: Usage["byName"] = new Map();
    for (const summary of dated) addListings(summary, byName);
    const used = new Set<string>();
    for (const { totals } of summaries) for (const name of totals.uses.names) used.add(name);
    for (const name of [...used]) used.add(findUseKey(name));
    return {
      used,
      listings: [...byName.values()]
        .flatMap((named) => [...named.values()].filter(({ last }) => last >= since))
        .sort((a, b) => (a.name < b.name ? -1 : 1)),
      byName,
      folders: [...new Set(recent.flatMap(({ folder, cwd }) => folder ?? cwd ?? []))],
    };
  });
}

export function measureSpan(summaries: Summary[]): ConversationSpan {
  const span = { count: 0, first: Infinity, last: -Infinity };
  for (const { totals } of summaries) if (totals.start !== null) extendSpan(span, totals.start);
  return span;
}

export function isEnoughHistory(span: ConversationSpan | undefined): boolean {
  return Boolean(
    span && span.count >= ENOUGH.conversations && span.last - span.first >= ENOUGH.days * DAY_MILLISECONDS,
  );
}

export function isUsed({ usedBy }: Pick<PrefixCut, "usedBy">, used: Set<string>): boolean {
  return usedBy.some((name) => used.has(findUseKey(name)));
}

/**
 * Returns the key under which a use is counted. All tools and prompts of an MCP server share one, however it is
 * spelled.
 */
export function findUseKey(name: string): string {
  if (!name.startsWith("mcp__")) return name;
  const server = name.slice("mcp__".length).split("__")[0] ?? "";
  return `mcp__${server
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "")}__`;
}

/** Undefined if no tool was loaded on the installed version or an older one. */
export function countLoads(summaries: Summary[], installed: string | undefined): Loads | undefined {
  const withLoads = summaries.filter(({ setup, totals }) => totals.uses.loads > 0 && VERSION.test(setup.version ?? ""));
  const byVersion = [...Map.groupBy(withLoads, ({ setup }) => setup.version ?? "")]
    .filter(([version]) => !installed || Bun.semver.order(version, installed) <= 0)
    .sort(([a], [b]) => Bun.semver.order(b, a));
  let loads: Loads | undefined;
  for (const [version, group] of byVersion) {
    if (loads && loads.count >= ENOUGH_LOADS) break;
    loads ??= { count: 0, missed: 0, oldest: version, newest: version };
    loads.oldest = version;
    for (const { totals } of group) {
      loads.count += totals.uses.loads;
      loads.missed += totals.uses.missedLoads;
    }
  }
  return loads;
}

function addListings(summary: Summary, byName: Usage["byName"]): void {
  const { isPriced, parts } = summary.totals.causes;
  for (const [cause, part, , names, usdByName] of parts) {
    if (cause !== "prefix" || part === "system") continue;
    const named = byName.getOrInsertComputed(part, () => new Map());
    names.forEach((name, index) => {
      const start = (): PrefixEntry => ({ part, name, count: 0, first: Infinity, last: -Infinity, usd: 0 });
      const listing = named.get(name) ?? named.getOrInsertComputed(name, start);
      extendSpan(listing, findStart(summary));
      if (isPriced) listing.usd += usdByName[index] ?? 0;
    });
  }
}

function extendSpan(span: ConversationSpan, start: number): void {
  span.count++;
  span.first = Math.min(span.first, start);
  span.last = Math.max(span.last, start);
}

function findStart({ totals }: Summary): number {
  return totals.start ?? Number.NaN;
}

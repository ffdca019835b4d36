import { isAtLeast } from "../../clients/shared/conventions.ts";
import {
  AVOIDED_SHARES,
  countPauses,
  findSharedPrefix,
  hasOtherCause,
  lifetimeOf,
  replayCache,
} from "../../core/cache-replay.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import { LIFETIME_MILLISECONDS, type Lifetime } from "../../core/conversation-state.ts";
import { priceSavings } from "../../core/cost.ts";
import {
  type Aside,
  type Conversation,
  changeThreads,
  type Ledger,
  type Step,
  type Thread,
} from "../../core/ledger.ts";
import { promptSize } from "../../core/prices.ts";
import type { Advisor, Observed, Realised } from "../../ledger/advisor.ts";
import type { Outlook, Range } from "../../ledger/capabilities.ts";
import { median, sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { KeepWarmConfig } from "./config.ts";
import { MOST_PINGS, PAUSE_MINUTES, PING_TOKENS, type PingPolicy, planPing } from "./decide.ts";

const BOUNDS = [3, MOST_PINGS];
/** Fewer long pauses than this say too little about the user's habits. */
const LEAST_PAUSES = 8;
const OUTPUT_TOKENS: Range = { low: 400, expected: PING_TOKENS.output, high: 10 };
const NO_PINGS: PingPolicy = {
  keep_warm_pings: 0,
  keep_warm_returns: [],
  keep_warm_tool_returns: [],
  keep_warm_shared_tokens: 0,
};

export async function loadKeepWarmAdvisor(clients: Client[]): Promise<Advisor<KeepWarmConfig>> {
  const able = await loadCapabilities(clients, "mod");
  const hasMod = (id: string): boolean => able.some((client) => client.id === id);
  return {
    stage: "pings",
    modernise: (ledger, { client, config }) => (hasMod(client.id) ? replayPings(ledger, config, "expected") : ledger),
    simulate: (ledger, { client, config }, outlook) =>
      hasMod(client.id) ? replayPings(ledger, config, outlook) : ledger,
    propose(history, { client, version }) {
      const since = able.find(({ id }) => id === client.id)?.mod.since;
      const habits = since && fitHabits(history);
      if (!habits) return [];
      return BOUNDS.map((bound) => ({
        values: { keep_warm_pings: bound, ...habits },
        change: `Keep the cache warm in a pause, with at most ${bound} pings`,
        caveat: "It sends billed requests while you are away, also when you do not come back.",
        assumption: "The client stays open in a pause, the computer stays awake, and no plan is near its limit.",
        obstacle: version && !isAtLeast(version, since) ? `it needs ${client.name} ${since} or later` : undefined,
      }));
    },
    realise,
  };
}

function fitHabits(history: Ledger): Omit<PingPolicy, "keep_warm_pings"> | undefined {
  const threads = history.flatMap((conversation) =>
    conversation.threads.filter((one) => isAttended(one, conversation)),
  );
  const [returns, toolReturns] = [measureReturns(threads, false), measureReturns(threads, true)];
  if (![...returns, ...toolReturns].some(Boolean)) return undefined;
  const shared = Math.round((median(threads.map(findSharedPrefix)) ?? 0) / 1000) * 1000;
  return { keep_warm_returns: returns, keep_warm_tool_returns: toolReturns, keep_warm_shared_tokens: shared };
}

/** A pause that no ping could have helped, such as one before a change of model, counts as one that never ended. */
function measureReturns(threads: Thread[], inTurn: boolean): number[] {
  const pauses: number[] = [];
  for (const { steps } of threads) {
    for (const [index, step] of steps.entries()) {
      const next = steps[index + 1];
      const minutes = next ? (next.time - step.time) / 60_000 : Infinity;
      if (!(minutes > PAUSE_MINUTES[0]) || waitsForTool(step) !== inTurn) continue;
      pauses.push(next && (next.opening || hasOtherCause(next, step)) ? Infinity : minutes);
    }
  }
  if (pauses.length < LEAST_PAUSES) return [];
  return PAUSE_MINUTES.slice(1).map((limit) =>
    Math.floor((100 * pauses.filter((minutes) => minutes <= limit).length) / pauses.length),
  );
}

/** The conversations with this policy's pings in place of any that they had. */
function replayPings(ledger: Ledger, policy: PingPolicy, outlook: Outlook): Ledger {
  return changeThreads(ledger, (thread, conversation) => {
    const isOn = policy.keep_warm_pings > 0 && isAttended(thread, conversation);
    const pings = isOn ? simulatePings(thread, conversation, policy, OUTPUT_TOKENS[outlook]) : [];
    if (pings.length === 0 && !thread.asides.some(isPing)) return thread;
    const asides = [...thread.asides.filter((aside) => !isPing(aside)), ...pings];
    return replayCache(thread, { asides, avoidedShare: AVOIDED_SHARES[outlook] }, conversation.prices);
  });
}

/** The pause after the last step never ends, so it gets every ping that the decision allows. */
function simulatePings({ steps }: Thread, { prices }: Conversation, policy: PingPolicy, output: number): Aside[] {
  const pings: Aside[] = [];
  let lifetime: Lifetime | undefined;
  for (const [index, step] of steps.entries()) {
    lifetime = lifetimeOf(step) ?? lifetime;
    const end = steps[index + 1]?.time ?? Infinity;
    // No ping is due in the first half of a lifetime, which spares most steps the decision.
    if (!lifetime || !(end - step.time > LIFETIME_MILLISECONDS[lifetime] / 2)) continue;
    const inTurn = waitsForTool(step);
    const { model, time: since } = step;
    const terms = step.terms && { ...step.terms, webSearches: undefined };
    const contextTokens = promptSize(step.tokens);
    for (let sent = 0, now = since; ; sent++) {
      const cache = { lifetime, expiresAt: now + LIFETIME_MILLISECONDS[lifetime] };
      const state = { model, terms, contextTokens, cache, limits: [] };
      const due = planPing({ interactive: true, state, since, inTurn, pings: sent }, now, policy, prices);
      if (due === undefined || due >= end) break;
      now = due;
      // What follows the last request is not cached, so every ping pays for the answer to that request.
      const input = step.tokens.output + PING_TOKENS.prompt;
      const tokens = { input, cacheRead: contextTokens, cacheWrite: 0, cacheWrite1h: 0, output };
      pings.push({ id: `ping:${step.id}:${sent}`, time: due, model, terms, tokens, actor: "parent", purpose: "ping" });
    }
  }
  return pings;
}

function realise({ after }: Observed): Realised | undefined {
  const pings = after.flatMap(({ threads }) => threads.flatMap(({ asides }) => asides.filter(isPing)));
  if (pings.length === 0) return undefined;
  const { found, all } = countPauses(after, (pause, step, { asides }) =>
    asides.some((aside) => isPing(aside) && aside.time < step.time && aside.time > step.time - pause),
  );
  const without = replayPings(after, NO_PINGS, "expected");
  return {
    without,
    usd: sum(priceSavings(without, after)),
    evidence: `${plural(pings.length, "ping")}; ${found} of ${all} requests that followed one found the cache`,
  };
}

function isAttended({ actor }: Thread, { setup }: Conversation): boolean {
  return actor === "parent" && setup.interactive !== false;
}

function waitsForTool({ added, interrupted }: Step): boolean {
  return !interrupted && added.some(({ cause }) => cause === "tool_results");
}

function isPing({ purpose }: Aside): boolean {
  return purpose === "ping";
}

import { isAtLeast } from "../../clients/shared/conventions.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import { findStartTime, type Ledger, type Thread } from "../../core/ledger.ts";
import type { Advisor } from "../../ledger/advisor.ts";
import { findSharedPrefix, hasOtherCause, waitsForTool } from "../../ledger/replay/cache.ts";
import { isAttended } from "../../ledger/replay/policy.ts";
import { median } from "../../lib/statistics.ts";
import type { Warming } from "./capability.ts";
import type { KeepWarmConfig } from "./config.ts";
import { type Habits, MOST_PINGS, PAUSE_MINUTES } from "./decide.ts";
import { estimatePingSaving } from "./realised-saving.ts";
import { decidePings } from "./replay.ts";
import { decideWarming, estimateWarmingSaving, proposeWarming } from "./warming.ts";

const BOUNDS = [3, 6, MOST_PINGS];
/** Fewer long pauses than this say too little about the user's habits. */
const LEAST_PAUSES = 8;
const CAVEAT = "It sends billed requests while you are away, also when you do not come back.";
const SUBSCRIPTION_CAVEAT =
  "It sends automated requests on your subscription while you are away, and they count against your limits. " +
  "Anthropic's consumer terms restrict automated use, so read them first.";

export async function loadKeepWarmAdvisor(clients: Client[]): Promise<Advisor<KeepWarmConfig>> {
  const able = await loadCapabilities(clients, "mod");
  const hasMod = (id: string): boolean => able.some((client) => client.id === id);
  const warmers = await loadCapabilities(clients, "warming");
  const findWarming = ({ id }: Client): Warming | undefined => warmers.find((client) => client.id === id)?.warming;
  return {
    stage: "pings",
    decide(input, proposal) {
      const { client, config, billing } = input;
      const warming = findWarming(client);
      if (warming) return decideWarming(warming, input, proposal !== undefined);
      return hasMod(client.id) ? decidePings(config, billing === "subscription") : () => undefined;
    },
    propose(history, input) {
      const { client, version, billing } = input;
      const warming = findWarming(client);
      if (warming) return proposeWarming(warming, history, input);
      const since = able.find(({ id }) => id === client.id)?.mod.since;
      const habits = since && fitHabits(history);
      if (!habits) return [];
      const isOnSubscription = billing === "subscription";
      return BOUNDS.map((bound) => ({
        values: { keep_warm_pings: bound, keep_warm_subscription: isOnSubscription, ...habits },
        change: `Keep the cache warm in a pause, with at most ${bound} pings`,
        caveat: isOnSubscription ? SUBSCRIPTION_CAVEAT : CAVEAT,
        needsConsent: isOnSubscription,
        assumption: "The client stays open in a pause, the computer stays awake, and no plan is near its limit.",
        obstacle: version && !isAtLeast(version, since) ? `it needs ${client.name} ${since} or later` : undefined,
      }));
    },
    estimateSaving(observed, input) {
      const warming = findWarming(input.client);
      return warming ? estimateWarmingSaving(warming, observed, input) : estimatePingSaving(observed);
    },
  };
}

function fitHabits(history: Ledger): Habits | undefined {
  const threads = history.flatMap((conversation) =>
    conversation.threads.filter((one) => isAttended(one, conversation)),
  );
  const [returns, toolReturns] = [measureReturns(threads, false), measureReturns(threads, true)];
  if (![...returns, ...toolReturns].some(Boolean)) return undefined;
  const shared = Math.round((median(threads.map(findSharedPrefix)) ?? 0) / 1000) * 1000;
  return { keep_warm_returns: returns, keep_warm_tool_returns: toolReturns, keep_warm_shared_tokens: shared };
}

/**
 * Measures how long the user's pauses last. One that no ping could help, as before a change of model, counts as
 * endless.
 */
function measureReturns(threads: Thread[], inTurn: boolean): number[] {
  const pauses: number[] = [];
  for (const { steps } of threads) {
    for (const [index, step] of steps.entries()) {
      const next = steps[index + 1];
      const minutes = next ? (findStartTime(next) - step.time) / 60_000 : Infinity;
      if (!(minutes > PAUSE_MINUTES[0]) || waitsForTool(step) !== inTurn) continue;
      pauses.push(next && (next.opening || hasOtherCause(next, step)) ? Infinity : minutes);
    }
  }
  if (pauses.length < LEAST_PAUSES) return [];
  return PAUSE_MINUTES.slice(1).map((limit) =>
    Math.floor((100 * pauses.filter((minutes) => minutes <= limit).length) / pauses.length),
  );
}

import { CLIENTS } from "../../clients/table.ts";
import { countCached } from "../../core/cache-replay.ts";
import { loadCapabilities } from "../../core/client.ts";
import { cachingOf, priceResend } from "../../core/cost.ts";
import type { Ledger, Thread } from "../../core/ledger.ts";
import { contextAfter, ratesOfRequest } from "../../core/prices.ts";
import type { SideRequest, SideRequests } from "../../core/side-requests.ts";
import type { Advisor, Observed, Proposal, Realised, Situation } from "../../ledger/advisor.ts";
import { percent } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { SideRequestsConfig } from "./config.ts";
import {
  countChanceTokens,
  dropSideRequests,
  estimateReads,
  findAttendedThread,
  foundCache,
  listBridgeablePauses,
  listChances,
} from "./estimate.ts";

export async function loadSideRequestsAdvisor(): Promise<Advisor<SideRequestsConfig>> {
  const able = await loadCapabilities(CLIENTS, "sideRequests");
  const findControls = ({ client }: Situation<SideRequestsConfig>): SideRequests | undefined =>
    able.find(({ id }) => id === client.id)?.sideRequests;
  const listOn = (situation: Situation<SideRequestsConfig>): SideRequest[] => {
    const controls = findControls(situation);
    return controls?.kinds.filter((kind) => controls.findChoice(kind, situation.env)?.isOn !== false) ?? [];
  };
  const keepChosen = (kinds: SideRequest[], { config }: Situation<SideRequestsConfig>): SideRequest[] =>
    kinds.filter(({ id }) => config.side_requests_off?.includes(id));
  return {
    stage: "requests",
    propose(history, situation) {
      const { config, env } = situation;
      const [on, chosen] = [listOn(situation), config.side_requests_off ?? []];
      if (!listAttendedThreads(history).some((thread) => estimateReads(thread, on, "expected") > 0)) return [];
      const open = on.filter(({ id }) => !chosen.includes(id));
      const groups = [...open.map((kind) => [kind]), ...(open.length > 1 ? [open] : [])];
      return groups.map((kinds) => {
        const choices = kinds.flatMap((kind) => findControls(situation)?.findChoice(kind, env) ?? []);
        return {
          ...describeChange(kinds, chosen),
          obstacle: choices[0] && `${choices[0].source} switches them on`,
          isReplaceable: choices.every(({ isUserSetting }) => isUserSetting) && !config.holdout_percent,
        };
      });
    },
    simulate(ledger, situation, outlook) {
      const on = listOn(situation);
      const off = keepChosen(on, situation);
      return off.length > 0 ? ledger.map((one) => dropSideRequests(one, { on, off }, outlook)) : ledger;
    },
    realise(observed, situation) {
      const kinds = findControls(situation)?.kinds ?? [];
      const off = keepChosen(kinds, situation);
      return realiseSaving(observed, [...new Set([...listOn(situation), ...off])], off);
    },
  };
}

function describeChange(kinds: SideRequest[], chosen: string[]): Proposal<SideRequestsConfig> {
  const ids = kinds.map(({ id }) => id);
  return {
    values: { side_requests_off: [...chosen, ...ids] },
    change: `Switch off ${ids.join(" and ")}`,
    caveat: `You give up ${kinds.map(({ loss }) => loss).join(", and ")}.`,
    assumption:
      "These requests are not logged. They are taken to be up to three quarters of the cache reads that the client's totals hold beyond its log, and to have followed at most half of the pauses that allow one.",
  };
}

/** What is no longer sent cannot be seen, so it is priced at the earlier rate. Lapses of the cache are seen. */
function realiseSaving({ before, after }: Observed, on: SideRequest[], off: SideRequest[]): Realised | undefined {
  const earlier = listAttendedThreads(before);
  const rate =
    sum(earlier.map((thread) => estimateReads(thread, on, "expected"))) /
    sum(earlier.map((thread) => countChanceTokens(thread, on)));
  const listBridgeable = (thread: Thread): ReturnType<typeof listBridgeablePauses> =>
    off.flatMap((kind) => listBridgeablePauses(thread, kind));
  const formerPauses = earlier.flatMap(listBridgeable);
  const bridgedShare = formerPauses.filter(foundCache).length / formerPauses.length || 0;

  let [usd, chances, lapses] = [0, 0, 0];
  for (const conversation of after) {
    const thread = findAttendedThread(conversation);
    if (!thread) continue;
    for (const step of off.flatMap((kind) => listChances(thread, kind))) {
      chances++;
      usd += rate * contextAfter(step.tokens) * (ratesOfRequest(step, conversation.prices)?.cacheRead ?? 0);
    }
    for (const { step, next } of listBridgeable(thread).filter((pause) => !foundCache(pause))) {
      const rates = ratesOfRequest(next, conversation.prices);
      if (!rates) continue;
      const { warm, cold } = priceResend(
        rates,
        countCached(next, step) - next.tokens.cacheRead,
        cachingOf(next.tokens),
      );
      lapses++;
      usd -= bridgedShare * (cold - warm);
    }
  }
  if (chances === 0 || Number.isNaN(rate)) return undefined;
  return {
    usd,
    evidence: `an estimate: ${plural(chances, "chance")} for a side request, at the earlier rate of ${percent(rate)}, less ${plural(lapses, "lapse")} of the cache that one might have prevented`,
  };
}

function listAttendedThreads(ledger: Ledger): Thread[] {
  return ledger.flatMap((conversation) => findAttendedThread(conversation) ?? []);
}

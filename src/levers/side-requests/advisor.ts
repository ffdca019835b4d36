import { CLIENTS } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import type { Ledger, Thread } from "../../core/ledger.ts";
import type { Advisor, Proposal, Situation } from "../../ledger/advisor.ts";
import type { SideRequest, SideRequests } from "./capability.ts";
import type { SideRequestsConfig } from "./config.ts";
import { dropSideRequests, estimateReads, findAttendedThread } from "./estimate.ts";
import { realiseSideRequests } from "./realise.ts";
import { createTitlesAdvisor } from "./titles.ts";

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
  const byTitles = new Map(
    (await loadCapabilities(CLIENTS, "titles")).map(({ id, titles }) => [id, createTitlesAdvisor(titles)]),
  );
  return {
    stage: "requests",
    propose(history, situation) {
      const titles = byTitles.get(situation.client.id);
      if (titles) return titles.propose(history, situation);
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
      const titles = byTitles.get(situation.client.id);
      if (titles) return titles.simulate(ledger, situation, outlook);
      const on = listOn(situation);
      const off = keepChosen(on, situation);
      return off.length > 0 ? ledger.map((one) => dropSideRequests(one, { on, off }, outlook)) : ledger;
    },
    realise(observed, situation) {
      const titles = byTitles.get(situation.client.id);
      if (titles) return titles.realise(observed, situation);
      const kinds = findControls(situation)?.kinds ?? [];
      const off = keepChosen(kinds, situation);
      return realiseSideRequests(observed, [...new Set([...listOn(situation), ...off])], off);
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

function listAttendedThreads(ledger: Ledger): Thread[] {
  return ledger.flatMap((conversation) => findAttendedThread(conversation) ?? []);
}

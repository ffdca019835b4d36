import { CLIENTS } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import type { Ledger, Thread } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import type { SideRequest, SideRequests } from "./capability.ts";
import type { SideRequestsConfig } from "./config.ts";
import { dropSideRequests, estimateReads, findAttendedThread } from "./estimate.ts";
import { estimateSideRequestSaving } from "./realised-saving.ts";
import { createTitlesAdvisor } from "./titles.ts";

export async function loadSideRequestsAdvisor(): Promise<Advisor<SideRequestsConfig>> {
  const able = await loadCapabilities(CLIENTS, "sideRequests");
  const findControls = ({ client }: AdvisorInput<SideRequestsConfig>): SideRequests | undefined =>
    able.find(({ id }) => id === client.id)?.sideRequests;
  const listOn = (input: AdvisorInput<SideRequestsConfig>): SideRequest[] => {
    const controls = findControls(input);
    return controls?.kinds.filter((kind) => controls.findChoice(kind, input.env)?.isOn !== false) ?? [];
  };
  const keepChosen = (kinds: SideRequest[], { config }: AdvisorInput<SideRequestsConfig>): SideRequest[] =>
    kinds.filter(({ id }) => config.side_requests_off?.includes(id));
  const byTitles = new Map(
    (await loadCapabilities(CLIENTS, "titles")).map(({ id, titles }) => [id, createTitlesAdvisor(titles)]),
  );
  return {
    stage: "requests",
    propose(history, input) {
      const titles = byTitles.get(input.client.id);
      if (titles) return titles.propose(history, input);
      const { config, env } = input;
      const [on, chosen] = [listOn(input), config.side_requests_off ?? []];
      if (!listAttendedThreads(history).some((thread) => estimateReads(thread, on, "expected") > 0)) return [];
      const open = on.filter(({ id }) => !chosen.includes(id));
      const groups = [...open.map((kind) => [kind]), ...(open.length > 1 ? [open] : [])];
      return groups.map((kinds) => {
        const choices = kinds.flatMap((kind) => findControls(input)?.findChoice(kind, env) ?? []);
        return {
          ...describeChange(kinds, chosen),
          obstacle: choices[0] && `${choices[0].source} switches them on`,
          isReplaceable: choices.every(({ isUserSetting }) => isUserSetting) && !config.holdout_percent,
        };
      });
    },
    simulate(ledger, input, scenario) {
      const titles = byTitles.get(input.client.id);
      if (titles) return titles.simulate(ledger, input, scenario);
      const on = listOn(input);
      const off = keepChosen(on, input);
      return off.length > 0 ? ledger.map((one) => dropSideRequests(one, { on, off }, scenario)) : ledger;
    },
    estimateSaving(observed, input) {
      const titles = byTitles.get(input.client.id);
      if (titles) return titles.estimateSaving(observed, input);
      const kinds = findControls(input)?.kinds ?? [];
      const off = keepChosen(kinds, input);
      return estimateSideRequestSaving(observed, [...new Set([...listOn(input), ...off])], off);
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

/** What each value that a team could share would do for one person. An export carries this, and `policy` adds it up. */
import { loadInstallable } from "../../clients/installable.ts";
import type { Installable } from "../../core/client.ts";
import { findUnmetNeed } from "../../core/desired.ts";
import { withPolicyView } from "../../core/organisation.ts";
import type { Rollout } from "../../core/rollout.ts";
import { type LeverInstaller, loadInstallers } from "../../install/installation.ts";
import type { Proposal } from "../../ledger/advisor.ts";
import type { Config } from "../../levers/table.ts";
import { attempt } from "../../lib/errors.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asList, dig, type Fields } from "../../lib/values.ts";
import { readInstalledPolicy, viewWithout } from "../../store/policy-record.ts";
import type { Obstacle, PricedOffers } from "../forecast/exported-plan.ts";
import { loadAdvisedLevers } from "../forecast/levers.ts";
import { loadProfiles, type PlanRequest, type PlanSource, type ProfileSample } from "../forecast/profiles.ts";
import { NOTHING } from "../forecast/range.ts";
import type { AdvisedLever } from "../forecast/simulator.ts";
import { Study } from "../forecast/study.ts";
import { loadFromLevers } from "../ledger.ts";

interface Offering {
  client: Installable;
  lever: AdvisedLever;
  installer: LeverInstaller;
  rollout: Rollout;
  isRemote: boolean;
}

export function nameOffer(values: Fields): string {
  return Object.entries(values).flat(2).join("=");
}

/**
 * Prices the values as a policy would deliver them, so a ban on people's own mods is no obstacle. `isRemote` says that
 * the history is from telemetry, so that `env` shows nothing of the person's machine.
 */
export async function priceOffers(
  source: PlanSource,
  { config, env, selection }: PlanRequest,
  isRemote = false,
): Promise<PricedOffers[]> {
  const [clients, installers, rollouts] = await Promise.all([
    loadInstallable(),
    loadInstallers(),
    loadFromLevers("rollout"),
  ]);
  const view = { ...viewWithout(attempt(readInstalledPolicy)), hasPlugin: true };
  const levers = await loadAdvisedLevers(selection);
  // No lever that a team can share reads the logs' text again.
  const withoutNotes = { ...source, takeNotes: async () => {} };
  const profiles = await loadProfiles(withoutNotes, {
    config,
    env: withPolicyView(env, view),
    selection,
  });
  let total = 0;
  const priced: PricedOffers[] = [];
  for (const profile of profiles) {
    const { input, sample } = profile;
    const study = new Study(sample, levers, input);
    total += study.baselineUsd;
    const client = clients.find(({ id, settings }) => id === input.client.id && settings.policy);
    if (!client) continue;
    const modObstacle = (await client.load.mod?.())?.findObstacle(input.env);
    const offers = levers
      .filter(({ id }) => !selection.without?.includes(id))
      .flatMap((lever) => {
        const [installer, rollout] = [installers.find((one) => one.lever === lever.id), rollouts[lever.id]];
        return installer && rollout
          ? priceLever({ client, lever, installer, rollout, isRemote }, study, profile, modObstacle)
          : [];
      });
    const usesMod = Boolean(client.load.mod) && installers.some(({ needsMod }) => needsMod?.(input.config));
    priced.push({ client: client.id, share: study.baselineUsd, uses_mod: usesMod, offers });
  }
  return priced.map((one) => ({ ...one, share: one.share / (total || 1) }));
}

function priceLever(
  offering: Offering,
  study: Study,
  { input }: ProfileSample,
  modObstacle?: string,
): PricedOffers["offers"] {
  const { client, lever, rollout } = offering;
  const proposals = study.propose(lever);
  return rollout.listOffers(client).map((offer) => {
    const proposal = { values: joinValues([pickLists(input.config, offer), offer]) as Partial<Config>, change: "" };
    const shares = study.pricedCount > 0 ? study.quoteGain(() => [[], [{ lever, proposal }]]) : [NOTHING];
    const advised = proposals.find((one) => includesOffer(one.values, offer));
    const obstacle = findObstacle(offering, offer, input, { advised, modObstacle });
    return { id: nameOffer(offer), shares: shares.map(roundRange), obstacle };
  });
}

/** Merges sets of values. Lists under one key are joined, and for any other value the last wins. */
export function joinValues(all: Fields[]): Fields {
  const joined: Fields = {};
  for (const [key, value] of all.flatMap(Object.entries))
    joined[key] = Array.isArray(value) ? [...new Set([...asList(joined[key]), ...value])] : value;
  return joined;
}

export function includesOffer(values: Fields, offer: Fields): boolean {
  return Object.entries(offer).every(([key, value]) => [values[key]].flat().includes([value].flat()[0]));
}

function pickLists(config: Fields, offer: Fields): Fields {
  return Object.fromEntries(
    Object.keys(offer).flatMap((key) => (Array.isArray(config[key]) ? [[key, config[key]]] : [])),
  );
}

function findObstacle(
  { client, installer, rollout, isRemote }: Offering,
  offer: Fields,
  { config: present, env, summaries }: ProfileSample["input"],
  { advised, modObstacle }: { advised?: Proposal<Config>; modObstacle?: string },
): Obstacle | undefined {
  const config: Config = { ...present, ...offer, enabled: true, holdout_percent: 0 };
  const context = { client, config, env, installScope: "user", scope: "user" } as const;
  const settings = (installer.settings?.(context) ?? []).filter(({ value }) => value !== undefined);
  const needs = [...settings.flatMap((one) => one.needs ?? []), ...(installer.needs?.(context) ?? [])];
  if (findUnmetNeed(needs) || (modObstacle && installer.needsMod?.(config))) return "unsupported";

  const [key = ""] = Object.keys(offer);
  const own = (present as Fields)[key];
  const hasOwnValue = settings.some(
    ({ file, path, value }) => (dig(readSettings("/", file), ...path) ?? value) !== value,
  );
  const hasOwnKey = own !== undefined && !Array.isArray(own) && own !== offer[key] && own !== readPolicyValue(key);
  const isChosen = installer.findChoices?.(context).choices.length || (advised?.obstacle && advised.isReplaceable);
  if (hasOwnValue || hasOwnKey || isChosen) return "own_choice";
  if (advised?.obstacle) return "unsafe";
  if (isRemote) return needs.length > 0 || client.settings.policy?.isEnforced ? "unproven" : undefined;
  const setups = summaries.map(({ setup }) => setup);
  return rollout.needsLiveCheck?.(offer, client, env, setups) ? "unproven" : undefined;
}

function readPolicyValue(key: string): unknown {
  return attempt(readInstalledPolicy)?.levers.find(({ values }) => key in values)?.values[key];
}

/** Rounds a range to five decimals, since an export holds dozens of them. */
function roundRange({ low, expected, high }: typeof NOTHING): typeof NOTHING {
  const round = (share: number): number => Math.round(share * 1e5) / 1e5;
  return { low: round(low), expected: round(expected), high: round(high) };
}

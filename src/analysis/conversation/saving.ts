/** Replays one conversation under the last forecast's plan. No plan is searched for, which would take far longer. */
import { assumeInstalledVersion } from "../../clients/shared/detect.ts";
import { assumeNewestVersion, IN_USE_MILLISECONDS } from "../../clients/shared/versions.ts";
import type { Conversation } from "../../core/ledger.ts";
import type { Project } from "../../core/project.ts";
import { type ListedConversation, loadConversation } from "../../ledger/listing.ts";
import { findPlace, isWithin } from "../../ledger/places.ts";
import { type Config, LEVERS } from "../../levers/table.ts";
import { findLastPlan } from "../forecast/headline.ts";
import { loadAdvisedLevers } from "../forecast/levers.ts";
import { listProfiles } from "../forecast/profiles.ts";
import { type LeverChange, Simulator } from "../forecast/simulator.ts";
import type { OpenLedger } from "../ledger.ts";

/** Every amount is estimated, under the expected assumptions. */
export interface PlanSaving {
  /** The day of the forecast. */
  day: string;
  command: string | undefined;
  /** What the conversation would cost on the installed client, with the present settings. */
  baseline_usd: number;
  saving_usd: number;
  /** Each saving is what the change adds to those before it, so they add up to the whole. */
  changes: { id: string; change: string; saving_usd: number }[];
}

/** Returns undefined if no recent plan covers the conversation's profile. `conversation` is `listed` after loading. */
export async function replayLastPlan(
  ledger: OpenLedger,
  project: Project<Config>,
  listed: ListedConversation,
  conversation: Conversation,
): Promise<PlanSaving | undefined> {
  const plan = findLastPlan(ledger.memos, project, isInProject(listed, project) ? project.root : undefined);
  if (!plan || listed.isInApp) return undefined;
  const versions = new Map(plan.meters.map(({ client, version }) => [client, version]));
  const request = { config: plan.config, env: Bun.env, selection: {} };
  const [profile] = await listProfiles([{ ...conversation, totals: ledger.totals.find(listed) }], request, versions);
  const isOwn = (row: { client: string; profile?: string }): boolean =>
    row.client === listed.client && row.profile === profile?.folder;
  const meter = plan.meters.find(isOwn);
  if (!profile || !meter) return undefined;

  const since = Date.now() - IN_USE_MILLISECONDS;
  const recent = ledger.conversations.filter((one) => one.client === listed.client && one.requestsUntil > since);
  const seen = new Set([meter.version, ...recent.map(({ setup }) => setup.version)]);
  assumeInstalledVersion(profile.input.client, profile.input.env, meter.version);
  assumeNewestVersion(
    profile.input.client,
    profile.input.env,
    [...seen].flatMap((version) => version ?? []),
  );
  const levers = await loadAdvisedLevers({});
  const changes = plan.taken.filter(isOwn).flatMap(({ id, values, change = id }): LeverChange | never[] => {
    const lever = levers.find((one) => one.id === id);
    return lever ? { lever, proposal: { values, change } } : [];
  });
  const noting = LEVERS.flatMap(({ id, load }) =>
    load.notes && changes.some(({ lever }) => lever.id === id) ? id : [],
  );
  await ledger.takeNotes(noting, [listed]);
  const billing = meter.source === "assumed" ? undefined : meter.billing === "api" ? "key" : meter.billing;
  const logged = noting.length > 0 ? loadConversation(listed) : conversation;
  const simulator = new Simulator([logged], levers, { ...profile.input, billing });
  return { day: plan.headline.day, command: plan.headline.command, ...priceChanges(simulator, changes) };
}

function priceChanges(simulator: Simulator, changes: LeverChange[]): Omit<PlanSaving, "day" | "command"> {
  const price = (count: number): number => simulator.price(changes.slice(0, count), "expected").amounts.usd[0] ?? 0;
  return {
    baseline_usd: price(0),
    saving_usd: price(0) - price(changes.length),
    changes: changes.map(({ lever: { id }, proposal: { change } }, index) => ({
      id,
      change,
      saving_usd: price(index) - price(index + 1),
    })),
  };
}

function isInProject({ repository, folder }: ListedConversation, { root }: Project<Config>): boolean {
  return folder !== undefined && isWithin(findPlace(root) ?? { folder: root }, { repository, folder });
}

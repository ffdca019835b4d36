/** The last plan in one sentence. `report` has no time to search for a plan, so it takes its next step from here. */
import type { Project } from "../../core/project.ts";
import type { Memos } from "../../ledger/history/memos.ts";
import type { LogScope } from "../../ledger/read.ts";
import type { Config } from "../../levers/table.ts";
import { dayOf, findFirstOfLastDays } from "../../lib/local-time.ts";
import { defaultConfig } from "../../project/repository.ts";
import { openUser } from "../../project/user.ts";
import type { Advice, LeverRow, MeterRow } from "./plan.ts";

export interface Headline {
  /** The day of the forecast, and its scope in words. */
  day: string;
  scope: string;
  text: string;
  /** The plan's changes, the largest saving first. */
  changes: string[];
  /** The command that applies the changes. Undefined if there are none. */
  command: string | undefined;
  /** For each profile on a subscription, the least that the plan is expected to save of its limit under any meter. */
  shares: { client: string; home?: string; share: number }[];
}

interface StoredHeadline {
  configHash: string;
  headline: Headline;
  /** The plan's changes, in enough detail to replay them on one conversation. */
  taken: Pick<LeverRow, "id" | "client" | "profile" | "values" | "change">[];
  meters: MeterRow[];
}

/** A plan is used for this many days. An older one says too little about the present bill. */
const FRESH_DAYS = 14;

/**
 * Returns the config that a plan starts from. For all repositories that is the user's own, wherever the command runs. A
 * config that is switched off counts as having no lever.
 */
export function findPlanConfig(project: Project<Config>, { root }: Pick<LogScope, "root">): Config {
  const { config } = root ? project : openUser(Bun.env);
  return config.enabled ? config : { ...defaultConfig(), prices: config.prices };
}

export function saveHeadline(
  memos: Memos,
  project: Project<Config>,
  root: string | undefined,
  headline: Omit<Headline, "day">,
  { levers, plan: { meters } }: Advice,
): void {
  const taken = levers.flatMap(({ id, client, profile, values, change, in_plan }) =>
    in_plan ? { id, client, profile, values, change } : [],
  );
  memos.write(`last plan ${root}`, {
    configHash: hashConfig(project, root),
    headline: { ...headline, day: dayOf(Date.now()) },
    taken,
    meters,
  } satisfies StoredHeadline);
}

export function findHeadline(memos: Memos, project: Project<Config>, root: string | undefined): Headline | undefined {
  return findLastPlan(memos, project, root)?.headline;
}

/** Finds this repository's last plan, or else the one for all projects. Any change to the config makes a plan stale. */
export function findLastPlan(
  memos: Memos,
  project: Project<Config>,
  root: string | undefined,
): (StoredHeadline & { config: Config }) | undefined {
  for (const place of new Set([root, undefined])) {
    const stored = memos.read<StoredHeadline>(`last plan ${place}`);
    if (
      stored &&
      stored.headline.day >= findFirstOfLastDays(FRESH_DAYS) &&
      stored.configHash === hashConfig(project, place)
    )
      return { ...stored, config: findPlanConfig(project, { root: place }) };
  }
  return undefined;
}

function hashConfig(project: Project<Config>, root: string | undefined): string {
  return Bun.hash(JSON.stringify(findPlanConfig(project, { root }))).toString(36);
}

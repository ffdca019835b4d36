/** Where a thread compacts with the user's own settings. */
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import type { Conversation, Thread } from "../../core/ledger.ts";
import { promptSize } from "../../core/prices.ts";
import type { AdvisorInput } from "../../ledger/advisor.ts";
import { findTimeline } from "../../ledger/replay/timeline.ts";
import type { Env } from "../../lib/values.ts";
import type { WindowConfig } from "./config.ts";
import { filterOverridesByModel, findOverride, listObstacles, readWindowedModels } from "./window.ts";

export type WindowInput = AdvisorInput<WindowConfig> & { compaction: Compaction; isByMod: boolean };

/** Where a thread compacts with nothing set, and with the present settings. */
export interface Points {
  standard: number;
  present: number;
  override: PointOverride | undefined;
  largestPrompt: number;
  /** The name of the thread's model, on a client where each model has a window of its own. */
  name: string | undefined;
  /** Whether the config's window is for the thread's model. */
  isCovered: boolean;
  /** Lists the choices that would take precedence over a window with this point in the thread. */
  listObstacles(point: number): PointOverride[];
}

const overridesByEnv = new WeakMap<Env, Map<string, PointOverride[]>>();

/** Finds a thread's points, or undefined if it is too small for any window to affect it. */
export function findPoints(
  thread: Thread,
  conversation: Conversation,
  { client, compaction, config, env, isByMod }: WindowInput,
): Points | undefined {
  const { largestPrompt, largestModel: model } = findTimeline(thread, conversation.prices);
  const [first] = thread.steps;
  if (largestPrompt < (compaction.minimum - compaction.reserve) / 2) return undefined;
  const all = overridesByEnv
    .getOrInsertComputed(env, () => new Map())
    .getOrInsertComputed(`${client.id} ${conversation.cwd}`, () => compaction.listOverrides(conversation.cwd, env));
  const standard = compaction.findDefaultPoint(model, largestPrompt, conversation, env);
  const name = compaction.perModel?.nameModel(model, conversation, env);
  const overrides = name ? filterOverridesByModel(all, name) : all;
  const override = findOverride(overrides, model);
  const present =
    override?.isAfterPrefix && first
      ? Math.min(standard, override.point + promptSize(first.tokens))
      : (override?.point ?? standard);
  return {
    standard,
    present,
    override,
    largestPrompt,
    name,
    isCovered: !compaction.perModel || (name !== undefined && readWindowedModels(config, client).includes(name)),
    listObstacles: (point) => listObstacles(config, overrides, { point, isByMod, model }),
  };
}

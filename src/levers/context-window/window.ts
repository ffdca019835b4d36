/** Which window the config gives a client, and how it gets there. */
import { type Client, hasHooks } from "../../core/client.ts";
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import { plainId } from "../../core/prices.ts";
import type { WindowConfig } from "./config.ts";

export type WindowKey = `context_window_${string}`;

/** The most that the carry-over adds to a context. */
export const CARRY_OVER_TOKENS = 2000;

export function nameWindowKey(client: Client): WindowKey {
  return `context_window_${hasHooks(client) ? client.platform : client.id}`;
}

export function readWindow(config: WindowConfig, client: Client): number | undefined {
  return config.enabled ? config[nameWindowKey(client)] : undefined;
}

/** A setting would reach the holdout too, so with one the mod gives each conversation its window. */
export function isSetByMod({ holdout_percent }: WindowConfig, { variable }: Compaction): boolean {
  return holdout_percent > 0 && variable !== undefined;
}

/** The override that wins on a model. Without a model, only those for every model count. */
export function findOverride(overrides: PointOverride[], model?: string): PointOverride | undefined {
  return overrides.find((one) => !one.model || (model !== undefined && one.model === plainId(model)));
}

/** Which window the config gives a client, and whether the mod or a setting applies it. */
import { type Client, nameClientKey } from "../../core/client.ts";
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import type { Mod } from "../../core/mod.ts";
import { plainId } from "../../core/prices.ts";
import type { Env } from "../../lib/values.ts";
import type { WindowConfig } from "./config.ts";

export type WindowKey = `context_window_${string}`;
export type ModelsKey = `windowed_models_${string}`;

export function nameWindowKey(client: Client): WindowKey {
  return nameClientKey("context_window", client);
}

export function nameModelsKey(client: Client): ModelsKey {
  return nameClientKey("windowed_models", client);
}

/** The models that get the window, on a client where each has a setting of its own. */
export function readWindowedModels(config: WindowConfig, client: Client): string[] {
  return config[nameModelsKey(client)] ?? [];
}

/** Whether we can give the client a window, which otherwise takes a step by hand. */
export function hasWindowSetting({ locateSetting, perModel }: Compaction): boolean {
  return Boolean(locateSetting ?? perModel);
}

export function readWindow(config: WindowConfig, client: Client): number | undefined {
  return config.enabled ? config[nameWindowKey(client)] : undefined;
}

/**
 * Whether the mod sets the window. The mod is preferred, since it stops together with the carry-over when we are
 * switched off. A setting is used only where no mod can load, and never with a holdout, which it would affect too.
 */
export function isSetByMod(
  { holdout_percent }: WindowConfig,
  { variable }: Compaction,
  mod: Mod | undefined,
  env: Env,
): boolean {
  return variable !== undefined && (holdout_percent > 0 || !mod?.findObstacle(env));
}

/**
 * Lists the choices that take precedence over our window on `model`, or else on the model that the client starts with.
 */
export function listObstacles(
  config: WindowConfig,
  overrides: PointOverride[],
  { point, isByMod, model }: { point: number; isByMod: boolean; model?: string },
): PointOverride[] {
  return overrides.filter((one) => {
    if (one.id && config.overruled_windows?.includes(one.id)) return false;
    const isForModel = !one.model || (model === undefined ? one.isChosenModel : one.model === plainId(model));
    // The mod's variable overrides every setting, so it would raise a smaller window that a subagent's model has.
    return isForModel || (isByMod && one.point < point);
  });
}

/** The override that wins on a model. Without a model, only those for every model count. */
export function findOverride(overrides: PointOverride[], model?: string): PointOverride | undefined {
  return overrides.find((one) => !one.model || (model !== undefined && one.model === plainId(model)));
}

/** Leaves out the overrides that are for another provider's model. */
export function filterOverridesByModel(overrides: PointOverride[], name: string): PointOverride[] {
  return overrides.filter((one) => (one.name ?? name) === name);
}

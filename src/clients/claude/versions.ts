/** The versions of Claude Code that share its settings, and whether any of them loads our mod. */
import type { Need } from "../../core/desired.ts";
import { listLogs } from "../../core/logs.ts";
import { parseFields } from "../../lib/json-scanner.ts";
import { asList, asText, dig, type Env } from "../../lib/values.ts";
import { isAtLeast } from "../shared/conventions.ts";
import {
  findInstalledRelease,
  listVersionsInUse,
  readClientStarts,
  requireVersion,
  type VersionSource,
} from "../shared/versions.ts";
import { claude } from "./client.ts";
import { claudeLogs } from "./logs.ts";
import { hasPolicyPlugin, listManagedLayers } from "./managed.ts";
import { findSetting, readSettingsChain } from "./precedence.ts";

/** Mods exist from 2.1.287, but only from this version does the client give our mod all that it needs. */
export const MOD_SINCE = "2.1.333";
/**
 * The versions on npm that know each key. Our other keys are known to 2.1.110, the oldest version that was searched.
 */
const KNOWING: Record<string, string> = { maxEffortLevel: ">=2.1.195" };
/** The built-in plugin that limits mods on a managed machine. */
const GUARD = "cc-plugin-sec-default@builtin";

const claudeVersions: VersionSource = {
  client: claude,
  ignoresUnknownKeys: true,
  listRuns: (env) =>
    readClientStarts(
      listLogs(claudeLogs, env).filter(({ path }) => !/[/\\]subagents[/\\]/.test(path)),
      parseFields("version entrypoint timestamp"),
      (row) => {
        const [version, entry = "cli"] = [asText(row.version), asText(row.entrypoint)];
        const program = entry === "cli" || entry === "sdk-cli" ? "claude in a terminal" : entry;
        return version ? { program, version, time: Date.parse(`${row.timestamp}`) } : undefined;
      },
    ),
};

/** Lists what a value at this path in the user's settings needs in order to take effect. */
export function listNeeds(path: string[], env: Env): Need[] {
  const range = KNOWING[path.join(".")];
  const findPolicy = (): string | undefined => {
    const layer = listManagedLayers(env).find(({ values }) => dig(values, ...path) !== undefined);
    return layer && `${path.join(".")} in ${layer.path} wins over your own settings`;
  };
  return [findPolicy, ...(range ? [requireVersion(claudeVersions, range, env)] : [])];
}

/** Finds why the mod cannot load. An older version beside a new one is no obstacle, as it just runs without the mod. */
export function findModObstacle(env: Env): string | undefined {
  const chain = readSettingsChain(undefined, env);
  const hooksOff = findSetting(chain, "disableAllHooks");
  if (hooksOff?.value === true) return `disableAllHooks in ${hooksOff.path} stops the mod`;
  const policy = { ...chain, layers: chain.layers.filter(({ scope }) => scope === "managed") };
  // These limits are on people's own mods.
  if (hasPolicyPlugin(env)) policy.layers = [];
  for (const { path, values } of policy.layers) {
    if (values.allowManagedHooksOnly === true) return `allowManagedHooksOnly in ${path} stops the mod`;
    if (dig(values, "pluginConfigs", GUARD, "options", "allowManagedModsOnly") === true)
      return `allowManagedModsOnly in ${path} stops the mod`;
  }
  const markets = findSetting(policy, "strictKnownMarketplaces");
  if (markets && !asList(markets.value).some((one) => dig(one, "source") === "skills-dir"))
    return `strictKnownMarketplaces in ${markets.path} stops the mod`;
  const installed = findInstalledRelease(claude, env);
  if (installed && isAtLeast(installed, MOD_SINCE)) return undefined;
  const newest = listVersionsInUse(claudeVersions, env).at(-1)?.version;
  return newest && !isAtLeast(newest, MOD_SINCE)
    ? `${claude.name} ${newest} is too old for our mod. Upgrade it to ${MOD_SINCE} or later`
    : undefined;
}

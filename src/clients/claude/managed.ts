/** The policy that an organisation gives Claude Code: from its server, through device management, or in files. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hidePolicyValues, readPolicyView, type System, THIS_SYSTEM } from "../../core/organisation.ts";
import { type PolicyDocument, readManagedPreferences, readRegistryPolicy } from "../../lib/device-policy.ts";
import { attempt } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { filesIn, MAX_SETTINGS_BYTES } from "../../lib/settings-files.ts";
import { asList, dig, type Env, type Fields, isFields, mergeFields } from "../../lib/values.ts";
import { claudeHome } from "./home.ts";
import { identifyProvider } from "./provider.ts";

export interface ManagedLayer extends PolicyDocument {
  values: Fields;
}

export const MANAGED_FOLDERS: Record<System, string> = {
  linux: "/etc/claude-code",
  macos: "/Library/Application Support/ClaudeCode",
  windows: "C:/Program Files/ClaudeCode",
};
export const MANAGED_FOLDER = MANAGED_FOLDERS[THIS_SYSTEM];

/** The client lets a mod read only the rows that bear its plugin's name, so every copy of the plugin has this one. */
export const PLUGIN_NAME = "token-optimizer-mod";
/** The marketplace from which a policy loads the plugin, and its folder among the managed settings. */
export const POLICY_MARKETPLACE = "token-optimizer-policy";
export const POLICY_PLUGIN = `${PLUGIN_NAME}@${POLICY_MARKETPLACE}`;

const REGISTRY_KEY = "SOFTWARE\\Policies\\ClaudeCode";
/** These keys say how sources combine. A source with no other keys holds no policy. */
const SOURCE_KEYS = ["managedSourcesBehavior", "wslInheritsWindowsSettings"];

/** The managed settings that the client applies, merged. Empty on a machine that has none. */
export function readManagedSettings(env: Env): Fields {
  return mergeFields(listManagedLayers(env).map(({ values }) => values));
}

/** Whether a policy keeps some of the mod's hooks from running. Every policy does, unless it loads the mod itself. */
export function limitsMod(env: Env): boolean {
  return listManagedLayers(env).length > 0 && !hasPolicyPlugin(env);
}

/** Whether a policy loads our mod. Limits on people's own hooks and mods then do not apply to it. */
export function hasPolicyPlugin(env: Env): boolean {
  if (readPolicyView(env)?.hasPlugin) return true;
  const { enabledPlugins, strictKnownMarketplaces: allowed } = readManagedSettings(env);
  const source = locateMarketplace(THIS_SYSTEM);
  const isAllowed = !allowed || asList(allowed).some((one) => dig(one, "path") === source.path);
  return dig(enabledPlugins, POLICY_PLUGIN) === true && isAllowed && existsSync(join(source.path, PLUGIN_NAME));
}

export function locateMarketplace(system: System): { source: "directory"; path: string } {
  return { source: "directory", path: `${MANAGED_FOLDERS[system]}/${POLICY_MARKETPLACE}` };
}

/** The documents that the client applies, the strongest first. */
export function listManagedLayers(env: Env): ManagedLayer[] {
  const layers = selectLayers([
    // The client neither fetches nor applies the server's settings while it is started with another provider.
    identifyProvider((name) => env[name]).isOwn ? readFile(findServerCache(env)) : [],
    ...readManagedPreferences("com.anthropic.claudecode").map((document) => [document]),
    readRegistryPolicy(`HKLM\\${REGISTRY_KEY}`, "Settings"),
    listManagedFiles().flatMap(readFile),
    readRegistryPolicy(`HKCU\\${REGISTRY_KEY}`, "Settings"),
  ]);
  if (!readPolicyView(env)) return layers;
  return layers.map((layer) => {
    const values = hidePolicyValues(layer.values, "claude", env);
    return { ...layer, values, text: JSON.stringify(values) };
  });
}

/**
 * Selects the first source that holds a policy, in order of precedence. Later ones apply only if it asks for a merge.
 */
export function selectLayers(sources: PolicyDocument[][]): ManagedLayer[] {
  const present = sources.map((documents) => documents.flatMap(parseDocument)).filter((layers) => layers.length > 0);
  const merges = present[0]?.find(({ values }) => values.managedSourcesBehavior)?.values.managedSourcesBehavior;
  if (merges === "merge") return present.flat();
  const holdsPolicy = ({ values }: ManagedLayer): boolean =>
    Object.keys(values).some((key) => !SOURCE_KEYS.includes(key));
  return present.find((layers) => layers.some(holdsPolicy)) ?? [];
}

/** The files in which an administrator can put settings, the strongest first. */
export function listManagedFiles(): string[] {
  const dropIns = filesIn("/", `${MANAGED_FOLDER}/managed-settings.d`, "*.json").reverse();
  return [...dropIns, `${MANAGED_FOLDER}/managed-settings.json`];
}

/** Where the client keeps the settings that it last fetched from the organisation's server. */
export function findServerCache(env: Env): string {
  return join(claudeHome(env), "remote-settings.json");
}

function readFile(path: string): PolicyDocument[] {
  const text = attempt(() => readText(path, MAX_SETTINGS_BYTES));
  return text === undefined ? [] : [{ path, text }];
}

function parseDocument(document: PolicyDocument): ManagedLayer[] {
  const values: unknown = attempt(() => JSON.parse(document.text));
  return isFields(values) && Object.keys(values).length > 0 ? [{ ...document, values }] : [];
}

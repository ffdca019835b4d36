/**
 * OpenCode's settings. Both 1.x and 2.x read the spelling of 1.x, so we use that, and our settings outlast an upgrade.
 * 2.x also has a spelling of its own, and an entry in that for a provider or an agent hides the whole of the file's
 * older entry, even its address and key. We therefore use the newer spelling only inside an entry that the user has
 * already made.
 */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ClientSetting, Need } from "../../core/desired.ts";
import { attempt } from "../../lib/errors.ts";
import { foldersUpFrom } from "../../lib/git.ts";
import { homeOf } from "../../lib/home.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, dig, type Env, type Fields } from "../../lib/values.ts";
import { opencodeHome } from "./home.ts";
import { findMajorVersion } from "./versions.ts";

/** A setting's path in the spelling of 1.x, and in that of 2.x where it differs. */
export interface SettingKey {
  older: string[];
  newer?: string[];
}

export interface Layer {
  /** The layer's file, or the variable that holds it. */
  source: string;
  values: Fields;
  /** The layer is one of the files in which we write. */
  isUser: boolean;
}

export interface Found extends Omit<Layer, "values"> {
  path: string[];
  value: unknown;
}

/** Only 1.x reads this file, so it can hold what would break 2.x. */
export const VERSION_1_FILE = "config.json";
/** Of two files in one folder, the first wins. */
const FILES = ["opencode.jsonc", "opencode.json"];

/** Reads the settings of a client that starts in `cwd`, or in no project. The strongest come first. */
export function readChain(cwd: string | undefined, env: Env): Layer[] {
  const [home, usual] = [opencodeHome(env), opencodeHome.findUsual(env)];
  const listFiles = (folder: string): string[] => FILES.map((name) => join(folder, name));
  const read = (files: string[], isUser = false): Layer[] =>
    files.map((source) => ({ source, values: readSettings("/", source), isUser }));
  const above = cwd ? foldersUpFrom(cwd).filter((folder) => folder !== home) : [];
  const inline = asFields(attempt(() => Bun.JSONC.parse(env.OPENCODE_CONFIG_CONTENT ?? "")));
  const isVersion1 = findMajorVersion(env) === 1;
  return [
    ...read(listFiles(findManagedFolder(env))),
    { source: "OPENCODE_CONFIG_CONTENT", values: inline, isUser: false },
    ...read([...above, ...(isVersion1 ? [homeOf(env)] : [])].flatMap((folder) => listFiles(join(folder, ".opencode")))),
    ...read(above.flatMap(listFiles)),
    ...read(env.OPENCODE_CONFIG ? [resolve(env.OPENCODE_CONFIG)] : []),
    ...read(listFiles(home), true),
    // On 1.x the variable adds a folder, where on 2.x it replaces the usual one.
    ...read(isVersion1 && home !== usual ? listFiles(usual) : []),
    ...read(isVersion1 ? [join(usual, VERSION_1_FILE)] : [], home === usual),
  ];
}

/** Finds the value that wins. */
export function findValue(chain: Layer[], key: SettingKey, env: Env): Found | undefined {
  for (const { values, ...layer } of chain) {
    const path = choosePath(values, key, env);
    const value = dig(values, ...path);
    if (value !== undefined) return { ...layer, path, value };
  }
  return undefined;
}

export function describeFound({ path, source }: Found): string {
  return `${path.join(".")} in ${source}`;
}

/** Says where our value goes: in the user's file that has the key, or else in `name` or the user's main file. */
export function locateSetting(
  key: SettingKey,
  env: Env,
  name?: string,
): Omit<ClientSetting, "value"> & { needs: Need[] } {
  const chain = readChain(undefined, env);
  const home = opencodeHome(env);
  const main = name ?? FILES.findLast((one) => existsSync(join(home, one))) ?? "opencode.json";
  const own = name
    ? undefined
    : findValue(
        chain.filter(({ isUser }) => isUser),
        key,
        env,
      );
  const file = own?.source ?? join(home, main);
  const place = chain.findIndex(({ source }) => source === file);
  const stronger = findValue(chain.slice(0, place), key, env);
  const findProblem = (): string | undefined => {
    if (place < 0) return `OpenCode does not read ${file} while ${opencodeHome.variable} is set`;
    return stronger && `${describeFound(stronger)} would win`;
  };
  return { file, path: choosePath(chain[place]?.values, key, env), dialect: "jsonc", needs: [findProblem] };
}

/** Declares a setting, with these needs added to those of its location. */
export function declareSetting(key: SettingKey, value: unknown, env: Env, needs: Need[], name?: string): ClientSetting {
  const place = locateSetting(key, env, name);
  return { ...place, value, needs: [...place.needs, ...needs] };
}

export function nameProviderKey(provider: string, older: string[], newer = older): SettingKey {
  return { older: ["provider", provider, ...older], newer: ["providers", provider, ...newer] };
}

export function nameAgentKey(agent: string, older: string, newer = older): SettingKey {
  return { older: ["agent", agent, older], newer: ["agents", agent, newer] };
}

/** Splits `provider/model`. A model's id can hold more slashes. */
export function splitName(name: string): [provider: string, model: string] {
  const [provider = "", ...rest] = name.split("/");
  return [provider, rest.join("/")];
}

function choosePath(values: Fields | undefined, { older, newer }: SettingKey, env: Env): string[] {
  return newer && findMajorVersion(env) === 2 && dig(values, ...newer.slice(0, 2)) !== undefined ? newer : older;
}

function findManagedFolder(env: Env): string {
  if (process.platform === "darwin") return "/Library/Application Support/opencode";
  return process.platform === "win32" ? join(env.ProgramData ?? "C:/ProgramData", "opencode") : "/etc/opencode";
}

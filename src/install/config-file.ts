/** The config as a file that setup writes, changes and takes back. */
import { MARKER } from "../changes/ownership.ts";
import { findKeySource, toYamlSource, withSource } from "../config/edit.ts";
import { OPENING_KEYS } from "../core/config.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { defaultConfig } from "../project/repository.ts";
import type { Installation } from "./installation.ts";

/** The shared keys that a new config spells out. The others follow their defaults from release to release. */
const SHARED_KEYS = Object.keys(OPENING_KEYS.properties);

/** Creates the config, or changes only the keys that differ. Returns the config as it will be. */
export function putSettings(installation: Installation, settings: Partial<Config>): Config {
  const { owned, record, project } = installation;
  const config = { ...project.config, ...settings };
  const ownership = owned.repo.ownershipOf(CONFIG_FILE);
  if (ownership === "absent") {
    owned.repo.put(CONFIG_FILE, renderConfig(installation, config, settings));
    return config;
  }
  for (const [key, value] of Object.entries(settings)) {
    if (value === undefined || typeof value === "object") continue;
    if (value === project.config[key as keyof Config] && !project.problems.some((problem) => problem.key === key))
      continue;
    const now = toYamlSource(value);
    owned.repo.amend(CONFIG_FILE, (text) => {
      const earlier = record.config[key];
      const current = findKeySource(text, key);
      if (ownership === "not ours") {
        record.config[key] = { was: earlier && earlier.now === current ? earlier.was : current, now };
      }
      return withSource(text, key, now);
    });
  }
  return config;
}

/** Deletes a config that is ours and unedited. In a config that the user wrote, it undoes our remaining changes. */
export function dropConfig({ owned, record }: Installation): void {
  for (const [key, { was, now }] of Object.entries(record.config)) {
    owned.repo.amend(CONFIG_FILE, (text) => (findKeySource(text, key) === now ? withSource(text, key, was) : text));
  }
  owned.repo.drop(CONFIG_FILE);
}

/** Whether every new config has this key, so that its presence does not show a choice by the user. */
export function isInNewConfig(installation: Installation, key: string): boolean {
  return listKeysInNewConfig(installation).includes(key);
}

function listKeysInNewConfig({ installers }: Installation): string[] {
  return [...SHARED_KEYS, ...installers.flatMap(({ keysInNewConfig = [] }) => keysInNewConfig)];
}

function renderConfig(installation: Installation, config: Config, settings: Partial<Config>): string {
  const listed = [...(installation.project.scope === "repo" ? ["log", "state_dir"] : []), ...Object.keys(settings)];
  const values: Record<string, string | number | boolean | object | undefined> = { ...defaultConfig(), ...config };
  const comments = Object.assign({}, ...installation.installers.map(({ keyComments }) => keyComments));
  const lines = [...new Set([...listKeysInNewConfig(installation), ...Object.keys(values)])].flatMap((key) => {
    const value = values[key];
    if (value === undefined || !(listed.includes(key) || isInNewConfig(installation, key))) return [];
    if (typeof value === "object")
      return [`${key}:`, ...Object.values(value).map((item) => `  - ${toYamlSource(`${item}`)}`)];
    return [...(comments[key] ? [`# ${comments[key]}`] : []), `${key}: ${toYamlSource(value)}`];
  });
  return `# ${MARKER}\n# To see what a setting does to a read, run: token-optimizer explain PATH\n${lines.join("\n")}\n`;
}

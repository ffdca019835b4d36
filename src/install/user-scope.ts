/** Our own folders, where the install is the user's. */
import { dirname } from "node:path";
import { MARKER } from "../changes/ownership.ts";
import { DATA_DIR } from "../core/project.ts";
import { findUserPlaces, PLACES_FILE } from "../core/user-scope.ts";
import { shortenHome } from "../lib/home.ts";
import type { Installation } from "./installation.ts";
import { findProfile, nameProfileConfig } from "./profiles.ts";

export const PLACES = `${DATA_DIR}/${PLACES_FILE}`;

/** Drafts the file from which the hook learns where the config, the state and the profiles' own configs are. */
export function recordUserPlaces(installation: Installation): void {
  const { draft, owned, configurable, env } = installation;
  const { configPath, stateFolder } = findUserPlaces(env);
  const profiles = configurable.flatMap((client) => {
    const [recorded, config] = [findProfile(installation, client), nameProfileConfig(installation, client)];
    if (!recorded?.folder || !config) return [];
    recorded.config = draft.read(config) === undefined ? undefined : config;
    return recorded.config
      ? { client: client.id, folder: shortenHome(recorded.folder, env), config: shortenHome(config, env) }
      : [];
  });
  const places = {
    marker: MARKER,
    version: 2,
    config: shortenHome(configPath, env),
    state: shortenHome(stateFolder, env),
  };
  const sorted = profiles.sort((a, b) => (a.config < b.config ? -1 : 1));
  owned.repo.put(PLACES, `${JSON.stringify({ ...places, profiles: sorted }, null, 2)}\n`, { quiet: true });
}

/** Queues the removal of our own folders and those that setup made, innermost first. Only empty ones are removed. */
export function pruneUserFolders({ draft, record, env }: Installation): void {
  const { configPath, stateFolder } = findUserPlaces(env);
  const own = [dirname(configPath), stateFolder, `${stateFolder}/state`];
  for (const folder of [...new Set([...own, ...record.created])].sort().reverse()) draft.chore("prune", folder);
}

/** What differs when the install is the user's: where each client's files are, and our own folders. */
import { dirname } from "node:path";
import { MARKER } from "../changes/ownership.ts";
import type { Installable } from "../core/client.ts";
import { DATA_DIR } from "../core/project.ts";
import { findUserPlaces, PLACES_FILE } from "../core/user-scope.ts";
import type { Env } from "../lib/values.ts";
import type { Installation } from "./installation.ts";

export const PLACES = `${DATA_DIR}/${PLACES_FILE}`;

/** The client with its files in the user's home, so that every planner serves both scopes. */
export function moveToUserScope(client: Installable, env: Env): Installable {
  const { settings, agents } = client;
  return {
    ...client,
    settings: { ...settings, ...settings.forUser(env) },
    agents: { ...agents, folder: agents.userFolder(env) },
  };
}

export function recordUserPlaces({ owned, env }: Installation): void {
  const { configPath, stateFolder } = findUserPlaces(env);
  owned.repo.put(PLACES, `${JSON.stringify({ marker: MARKER, config: configPath, state: stateFolder }, null, 2)}\n`);
}

/** Our own folders and those that setup made, innermost first. Each goes only if it is empty. */
export function pruneUserFolders({ draft, receipt, env }: Installation): void {
  const { configPath, stateFolder } = findUserPlaces(env);
  const own = [dirname(configPath), stateFolder, `${stateFolder}/state`];
  for (const folder of [...new Set([...own, ...receipt.created])].sort().reverse()) draft.chore("prune", folder);
}

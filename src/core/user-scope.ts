/** Where the user-wide install keeps its files. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { homeOf } from "../lib/home.ts";
import { userFolder } from "../lib/user-folders.ts";
import { asFields, asText, type Env } from "../lib/values.ts";
import { DATA_DIR, MAX_CONFIG_BYTES } from "./project.ts";

/** Setup records the places here, because a client that is started from a desktop may lack the shell's XDG variables. */
export const PLACES_FILE = "places.json";

export interface UserPlaces {
  configPath: string;
  /** Holds the log and the state. */
  stateFolder: string;
  /** Whether setup has recorded them. */
  isRecorded: boolean;
}

/** The folder with setup's records of the user-wide install. No variable moves it. */
export function userRecordsFolder(env: Env): string {
  return join(homeOf(env), DATA_DIR, "user");
}

export function findUserPlaces(env: Env): UserPlaces {
  const text = attempt(() => readText(join(userRecordsFolder(env), PLACES_FILE), MAX_CONFIG_BYTES));
  const recorded = asFields(text && attempt(() => JSON.parse(text)));
  return {
    configPath: asText(recorded.config) ?? join(userFolder("config", env), "config.yaml"),
    stateFolder: asText(recorded.state) ?? userFolder("state", env),
    isRecorded: text !== undefined,
  };
}

/** The user's places, if a hook of the user's can meet any repository: through setup, by hand or from a plugin. */
export function findUserScope(env: Env): UserPlaces | undefined {
  if (env.TOKEN_OPTIMIZER_SCOPE === "repo") return undefined;
  const places = findUserPlaces(env);
  const isFromPlugin = env.CLAUDE_PLUGIN_ROOT || env.PLUGIN_ROOT;
  return places.isRecorded || isFromPlugin || existsSync(places.configPath) ? places : undefined;
}

/** The variable with which a trial in a scratch repository keeps the user's config and log out of it. */
export const REPOSITORY_ONLY = { TOKEN_OPTIMIZER_SCOPE: "repo" };

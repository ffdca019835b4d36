/** Where the user-wide install keeps its files. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../lib/errors.ts";
import { ancestors, isAtOrUnder, readText } from "../lib/files.ts";
import { expandHome, homeOf, movePath } from "../lib/home.ts";
import { avoidBinaryFolder, userFolder } from "../lib/user-folders.ts";
import { asFields, asList, asText, type Env } from "../lib/values.ts";
import { ORGANISATION_CONFIG } from "./organisation.ts";
import { DATA_DIR, MAX_CONFIG_BYTES } from "./project.ts";

export const RECORD_NAME = "install.json";

/**
 * What the hook needs in order to find the config. Setup writes it, because a client that is started from a desktop may
 * lack the shell's XDG variables.
 */
export const PLACES_FILE = "places.json";

export interface UserPlaces {
  configPath: string;
  /** Holds the log and the state. */
  stateFolder: string;
  /** The profiles that have a config file of their own, which refines the one at `configPath`. */
  profiles: { client: string; folder: string; config: string }[];
  /** Whether setup has recorded these paths. Otherwise they are the defaults. */
  isRecorded: boolean;
}

/** The folder with setup's records of the user-wide install. No variable moves it. */
export function userRecordsFolder(env: Env): string {
  const usual = join(homeOf(env), DATA_DIR, "user");
  if (process.platform !== "win32" || !env.HOME || existsSync(usual)) return usual;
  // On Windows, 0.3.0 followed HOME. An install that it recorded there must still be found, to be changed or removed.
  const former = join(env.HOME, DATA_DIR, "user");
  return existsSync(former) ? former : usual;
}

export function findUserPlaces(env: Env): UserPlaces {
  const text = attempt(() => readText(join(userRecordsFolder(env), PLACES_FILE), MAX_CONFIG_BYTES));
  const recorded = asFields(text && attempt(() => JSON.parse(text)));
  const [config, state] = [asText(recorded.config), asText(recorded.state)];
  // Version 1 states no version, and spells the home folder out.
  const formerHome = config && state && !recorded.version ? findFormerHome([config, state], env) : undefined;
  const place = (path: unknown): string => expandHome(movePath(`${path}`, formerHome ?? "~", "~"), env);
  return {
    configPath: config ? place(config) : join(userFolder("config", env), "config.yaml"),
    stateFolder: state ? avoidBinaryFolder(place(state), env) : userFolder("state", env),
    profiles: asList(recorded.profiles)
      .map(asFields)
      .map(({ client, folder, config }) => ({ client: `${client}`, folder: place(folder), config: place(config) })),
    isRecorded: text !== undefined,
  };
}

/**
 * Finds the home folder under which these paths were recorded, if it has since been renamed or copied. That is so if no
 * path is in the present home, but one of them exists there once its old home is replaced.
 */
export function findFormerHome(paths: string[], env: Env): string | undefined {
  const home = homeOf(env);
  if (paths.some((path) => isAtOrUnder(home, path))) return undefined;
  const isGoneOrHome = (folder: string): boolean =>
    !existsSync(folder) || existsSync(userRecordsFolder({ HOME: folder }));
  const folders = paths.flatMap((path) =>
    ancestors(path)
      .slice(1, -1)
      .filter((folder) => isGoneOrHome(folder) && existsSync(movePath(path, folder, home))),
  );
  return folders.sort((a, b) => a.length - b.length)[0];
}

/** Returns the user's places if a user-wide hook may be installed: by setup, by hand, from a plugin or by policy. */
export function findUserScope(env: Env): UserPlaces | undefined {
  if (env.TOKEN_OPTIMIZER_SCOPE === "repo") return undefined;
  const places = findUserPlaces(env);
  return hasOwnUserScope(places, env) || existsSync(ORGANISATION_CONFIG) ? places : undefined;
}

/** Whether the user has set up a user scope themselves, apart from any that a policy gives them. */
export function hasOwnUserScope({ isRecorded, configPath }: UserPlaces, env: Env): boolean {
  return Boolean(isRecorded || env.CLAUDE_PLUGIN_ROOT || env.PLUGIN_ROOT) || existsSync(configPath);
}

/** The variable with which a trial in a scratch repository keeps the user's config and log out of it. */
export const REPOSITORY_ONLY = { TOKEN_OPTIMIZER_SCOPE: "repo" };

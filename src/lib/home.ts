import { existsSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import type { Env } from "./values.ts";

/** Where a client keeps the user's settings and logs. Each folder that its variable can name is one profile. */
export interface ClientHome {
  /** The folder in use, or the first of a list. */
  (env: Env): string;
  variable: string;
  /** The folder in use while the variable is unset. */
  findUsual(env: Env): string;
  /** Every folder that the environment names. */
  list(env: Env): string[];
  /** The same environment, naming only this folder. */
  select(env: Env, folder: string): Env;
}

/** This variable marks a path that has a comma in it as one folder, and not a list. */
const ONE_FOLDER = "TOKEN_OPTIMIZER_ONE_FOLDER";

/**
 * The home folder as every client finds it. On Windows that is the profile, wherever Git Bash or a roaming account points
 * HOME. Importing node:os would add 3 MB to every call of the hook, so it is loaded only where no variable is set.
 */
export function homeOf(env: Env): string {
  const profile = process.platform === "win32" ? env.USERPROFILE : undefined;
  return resolve(profile || env.HOME || process.getBuiltinModule("node:os").homedir());
}

/** With `takesList`, the variable can name several folders, with commas between them. */
export function clientHome(variable: string, usual: string | ((env: Env) => string), takesList = false): ClientHome {
  const findUsual = (env: Env): string => (typeof usual === "string" ? join(homeOf(env), usual) : usual(env));
  const list = (env: Env): string[] => {
    const value = env[variable] ?? "";
    const named = takesList && value !== env[ONE_FOLDER] ? splitFolders(value, env) : [value];
    const folders = named.filter(Boolean).map((folder) => resolve(folder));
    return folders.length > 0 ? [...new Set(folders)] : [findUsual(env)];
  };
  const select = (env: Env, folder: string): Env => {
    if (!env[variable]?.includes(",") && list(env)[0] === folder) return env;
    if (folder === findUsual(env)) return { ...env, [variable]: undefined };
    return { ...env, [variable]: folder, ...(folder.includes(",") && { [ONE_FOLDER]: folder }) };
  };
  return Object.assign((env: Env) => list(env)[0] ?? findUsual(env), { variable, findUsual, list, select });
}

/**
 * Returns the environment to start a client in. It names one folder, since a client would take a whole list for one
 * name.
 */
export function selectFirstProfile(home: ClientHome, env: Env): Env {
  return home.select(env, home(env));
}

/** A path in the home folder as `~/…`, which stays true when that folder is renamed or copied. */
export function shortenHome(path: string, env: Env): string {
  return movePath(path, homeOf(env), "~");
}

export function expandHome(path: string, env: Env): string {
  return movePath(path, "~", homeOf(env));
}

/** Where a path is once the folder `from` has become `to`. */
export function movePath(path: string, from: string, to: string): string {
  return path === from || path.startsWith(from + sep) ? to + path.slice(from.length) : path;
}

/**
 * Splits a list of folders, and expands each `~`, since a shell expands only the first. A folder can have a comma in
 * its name, so a path that exists while none of its parts does is one folder.
 */
function splitFolders(value: string, env: Env): string[] {
  if (!value.includes(",")) return [value];
  const parts = value.split(",").map((part) => expandHome(part.trim(), env));
  return existsSync(value) && !parts.some((part) => existsSync(part)) ? [value] : parts;
}

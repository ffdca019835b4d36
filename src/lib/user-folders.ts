/** Where a program keeps a user's files, by each system's convention. */
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { homeOf } from "./home.ts";
import type { Env } from "./values.ts";

/** `config` is what the user edits, `data` what must last, and `state` logs and whatever may be lost. */
export type UserFolderKind = "config" | "data" | "state";

/** The name of our binary's file. */
export const EXECUTABLE = process.platform === "win32" ? "token-optimizer.exe" : "token-optimizer";

const XDG: Record<UserFolderKind, [variable: string, fallback: string]> = {
  config: ["XDG_CONFIG_HOME", ".config"],
  data: ["XDG_DATA_HOME", ".local/share"],
  state: ["XDG_STATE_HOME", ".local/state"],
};

/** The folder that holds every program's files of a kind. An XDG variable counts on any system, if it is absolute. */
export function baseFolder(kind: UserFolderKind, env: Env, platform = process.platform): string {
  const [variable, fallback] = XDG[kind];
  const chosen = env[variable];
  if (chosen && isAbsolute(chosen)) return chosen;
  if (platform === "darwin") return join(homeOf(env), "Library/Application Support");
  if (platform !== "win32") return join(homeOf(env), fallback);
  return kind === "config"
    ? env.APPDATA || join(homeOf(env), "AppData/Roaming")
    : env.LOCALAPPDATA || join(homeOf(env), "AppData/Local");
}

/** Our own folder of a kind. On macOS and Windows, two kinds can share one. */
export function userFolder(kind: UserFolderKind, env: Env): string {
  return avoidBinaryFolder(join(baseFolder(kind, env), "token-optimizer"), env);
}

/** Where our binary is installed for one user. */
export function findBinaryFolder(env: Env): string {
  if (process.platform !== "win32") return join(homeOf(env), ".local/bin");
  return join(env.LOCALAPPDATA || join(homeOf(env), "AppData/Local"), "token-optimizer");
}

/** A Windows user uninstalls by deleting the binary's folder, so files that would go there go to a folder beside it. */
export function avoidBinaryFolder(folder: string, env: Env): string {
  const isBinaryFolder = process.platform === "win32" && folder.toLowerCase() === findBinaryFolder(env).toLowerCase();
  return isBinaryFolder ? `${folder}-data` : folder;
}

/** Whether the binary's folder on Windows has the history, the log or the state, where 0.3.0 kept them. */
export function hasFormerFiles(env: Env): boolean {
  const isThere = (name: string): boolean => existsSync(join(findBinaryFolder(env), name));
  return process.platform === "win32" && ["history.sqlite", "decisions.log", "state"].some(isThere);
}

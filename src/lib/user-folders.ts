/** Where a program keeps a user's files, by each system's convention. */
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
  return join(baseFolder(kind, env), "token-optimizer");
}

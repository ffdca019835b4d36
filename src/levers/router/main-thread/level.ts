/** How far the router may go with the main thread. */
import type { HookContext } from "../../../core/lever.ts";
import type { RouterConfig } from "../config.ts";

export const LEVELS = ["off", "effort", "model"] as const;

export type Level = (typeof LEVELS)[number];

/** What each level does, in the words of a plan. */
export const CHANGES: Record<Level, string> = {
  off: "Leave the main thread alone",
  effort: "Give each turn its route's effort",
  model: "Give each turn its route's effort, and its model while the cache is cold",
};

/**
 * Finds the level, which no repository can raise above the user's own config. A client with no mod has no request
 * changed, so there the repository's value is used.
 */
export function findLevel({ client, project, readUserConfig }: HookContext<RouterConfig>): Level {
  const asked = project.config.main_thread;
  return asked === "off" || !client.load.mod ? asked : chooseLowerLevel(asked, readUserConfig().main_thread);
}

export function chooseLowerLevel(a: Level, b: Level): Level {
  return LEVELS.indexOf(a) < LEVELS.indexOf(b) ? a : b;
}

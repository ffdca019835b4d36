/** A mod is code of ours that a client runs in its own process. It comes as part of a plugin. */
import type { Env } from "../lib/values.ts";

/** The mod's file in the plugin, as the plugin's `hooks.json` names it. */
export const MOD_MODULE = "./token-optimizer.js";

/** `probe` names a tool in this variable, and the binary then has the mod defer that tool. */
export const MOD_PROBE_VARIABLE = "TOKEN_OPTIMIZER_PROBE_MOD";

/** The longest that a mod holds the client up for the binary. A virus scanner can take seconds over a first start. */
export const MOD_WAIT_MILLISECONDS = 10_000;

export interface Mod {
  text: string;
  /** The files, by their paths in a home, with which the client loads the mod and nothing else. */
  trialFiles: Record<string, string>;
  /** A tool that every request lists unless it is deferred. */
  trialTool: string;
  /** Whether the body of a request has a tool in its prefix. */
  listsTool(body: unknown, tool: string): boolean;
  /** The first version of the client that loads a mod. */
  since: string;
  /** Returns why no version in use would load the mod under the user's settings and policy. */
  findObstacle(env: Env): string | undefined;
  /** What does not work where the mod does not load. */
  loss: string;
}

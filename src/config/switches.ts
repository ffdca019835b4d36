/** What keeps every lever from acting: the off switches, and the holdout. */
import type { Group, SharedConfig } from "../core/config.ts";
import type { Project } from "../core/project.ts";
import type { Env } from "../lib/values.ts";

export interface OffSwitch {
  rule: "no_config" | "env_off" | "disabled";
  why: string;
}

export function findOffSwitch({ configPath, config }: Project, env: Env): OffSwitch | undefined {
  if (!configPath) return { rule: "no_config", why: "no .token-optimizer.yaml was found" };
  if (isOffByEnv(env)) return { rule: "env_off", why: "TOKEN_OPTIMIZER_MODE=off is set" };
  return config.enabled ? undefined : { rule: "disabled", why: "the config says enabled: false" };
}

export function isOffByEnv(env: Env): boolean {
  return env.TOKEN_OPTIMIZER_MODE?.toLowerCase() === "off";
}

/**
 * A conversation's side of the comparison, from the hash of its id alone, so that every call agrees. Undefined where
 * there is no comparison.
 */
export function assignGroup(
  conversation: string | undefined,
  { holdout_percent: percent }: SharedConfig,
): Group | undefined {
  if (percent === 0 || !conversation) return undefined;
  return Number.parseInt(conversation.slice(0, 8), 16) % 100 < percent ? "holdout" : "gated";
}

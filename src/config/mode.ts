import type { HookClient } from "../core/client.ts";
import type { Group, Mode, Remedy, SharedConfig } from "../core/config.ts";
import { firstError, type Project } from "../core/project.ts";
import type { Env } from "../lib/values.ts";

export interface EffectiveMode {
  mode: Mode;
  /** Set when the hook does less than the config's `mode` says. */
  override?: {
    rule: "no_config" | "env_off" | "disabled" | "degraded" | "capped" | "holdout" | "no_safe_outline";
    why: string;
  };
}

export function effectiveMode(
  project: Project,
  client: HookClient,
  version: string | undefined,
  env: Env,
  conversation?: string,
): EffectiveMode {
  const { config } = project;
  if (!project.configPath) return off("no_config", "no .token-optimizer.yaml was found");
  if (isOffByEnv(env)) return off("env_off", "TOKEN_OPTIMIZER_MODE=off is set");
  if (!config.enabled) return off("disabled", "the config says enabled: false");
  if (config.mode === "off") return { mode: "off" };
  if (firstError(project)) return off("degraded", "the config has an error");
  const why = holdsBack(config.mode) ? client.hooks.redirectObstacle?.(version) : undefined;
  if (why) return { mode: "audit", override: { rule: "capped", why } };
  if (!holdsBack(config.mode) || groupOf(conversation, config) !== "holdout") return { mode: config.mode };
  return { mode: "audit", override: { rule: "holdout", why: "holdout_percent keeps this conversation in audit mode" } };
}

/**
 * A conversation's side of the comparison, from the hash of its id alone, so that every call agrees. Undefined where
 * there is no comparison.
 */
export function groupOf(
  conversation: string | undefined,
  { holdout_percent: percent }: SharedConfig,
): Group | undefined {
  if (percent === 0 || !conversation) return undefined;
  return Number.parseInt(conversation.slice(0, 8), 16) % 100 < percent ? "holdout" : "gated";
}

/** The mode that results where an outline would not be safe. */
export function withOutlineObstacle(effective: EffectiveMode, why: string | undefined): EffectiveMode {
  return why ? { mode: "redirect", override: { rule: "no_safe_outline", why } } : effective;
}

export function holdsBack(mode: string | undefined): mode is Remedy {
  return mode === "redirect" || mode === "outline";
}

export function isOffByEnv(env: Env): boolean {
  return env.TOKEN_OPTIMIZER_MODE?.toLowerCase() === "off";
}

export function describeMode({ mode, override }: EffectiveMode): string {
  if (!override) return mode;
  return `${mode}  [${override.rule === "capped" ? "capped to audit: " : ""}${override.why}]`;
}

function off(rule: NonNullable<EffectiveMode["override"]>["rule"], why: string): EffectiveMode {
  return { mode: "off", override: { rule, why } };
}

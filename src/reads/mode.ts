import type { Adapter } from "../clients/types.ts";
import { firstError, type Project } from "../config/project.ts";
import type { Mode, Remedy } from "../config/schema.ts";
import type { Env } from "../values.ts";

export interface EffectiveMode {
  mode: Mode;
  /** Set when the hook does less than the config's `mode` says. */
  override?: { rule: "no_config" | "env_off" | "disabled" | "degraded" | "capped"; why: string };
}

export function effectiveMode(project: Project, client: Adapter, version: string | undefined, env: Env): EffectiveMode {
  const { config } = project;
  if (!project.configPath) return off("no_config", "no .token-optimizer.yaml was found");
  if (isOffByEnv(env)) return off("env_off", "TOKEN_OPTIMIZER_MODE=off is set");
  if (!config.enabled) return off("disabled", "the config says enabled: false");
  if (config.mode === "off") return { mode: "off" };
  if (firstError(project)) return off("degraded", "the config has an error");
  const why = holdsBack(config.mode) ? client.redirectObstacle?.(version) : undefined;
  return why ? { mode: "audit", override: { rule: "capped", why } } : { mode: config.mode };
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

/** The gate's mode: what the config asks for, and what the hook does on one client and in one conversation. */
import { assignGroup, findOffSwitch, type OffSwitch } from "../../config/switches.ts";
import type { HookClient } from "../../core/client.ts";
import { firstError, type Project } from "../../core/project.ts";
import type { Env } from "../../lib/values.ts";
import type { DelegationConfig } from "./config.ts";

export const MODES = ["off", "advisory", "audit", "redirect", "outline"] as const;
export type Mode = (typeof MODES)[number];
/** The modes that hold a read back. */
export type Remedy = Extract<Mode, "redirect" | "outline">;

export interface EffectiveMode {
  mode: Mode;
  /** Set when the hook does less than the config's `mode` says. */
  override?: {
    rule: OffSwitch["rule"] | "degraded" | "capped" | "holdout" | "no_safe_outline";
    why: string;
  };
}

export function findEffectiveMode(
  project: Project<DelegationConfig>,
  client: HookClient,
  version: string | undefined,
  env: Env,
  conversation?: string,
): EffectiveMode {
  const { config } = project;
  const offSwitch = findOffSwitch(project, env);
  if (offSwitch) return { mode: "off", override: offSwitch };
  if (config.mode === "off") return { mode: "off" };
  if (firstError(project)) return { mode: "off", override: { rule: "degraded", why: "the config has an error" } };
  const why = holdsBack(config.mode) ? client.hooks.redirectObstacle?.(version) : undefined;
  if (why) return { mode: "audit", override: { rule: "capped", why } };
  if (!holdsBack(config.mode) || assignGroup(conversation, config) !== "holdout") return { mode: config.mode };
  return { mode: "audit", override: { rule: "holdout", why: "holdout_percent keeps this conversation in audit mode" } };
}

/** The mode that results where an outline would not be safe. */
export function withOutlineObstacle(effective: EffectiveMode, why: string | undefined): EffectiveMode {
  return why ? { mode: "redirect", override: { rule: "no_safe_outline", why } } : effective;
}

export function holdsBack(mode: string | undefined): mode is Remedy {
  return mode === "redirect" || mode === "outline";
}

/** Whether the config has reads held back, each with the offer of a subagent that reads the file. */
export function isDelegating({ mode }: DelegationConfig): boolean {
  return holdsBack(mode);
}

export function describeMode({ mode, override }: EffectiveMode): string {
  if (!override) return mode;
  return `${mode}  [${override.rule === "capped" ? "capped to audit: " : ""}${override.why}]`;
}

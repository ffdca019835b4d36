import type { Call } from "../../core/event.ts";
import type { Delivery, Reading, SizedReading } from "../../core/reading.ts";
import { findExceededLimit } from "../../lib/stream/measure.ts";
import type { GateConfig } from "./config.ts";
import type { Estimate } from "./cost.ts";
import type { Mode, Remedy } from "./mode.ts";

export interface GateDecision {
  decision: "pass" | "audit" | Remedy;
  /** The rule that fired. */
  rule: string;
  /** The outcome to log. If it is undefined, nothing is logged. */
  outcome?: Remedy | "would_redirect" | "audit" | "capped" | "not_worth_it" | "no_outline";
  /** The cost gate's arithmetic, where it was done. */
  estimate?: Estimate;
}

type Caller = Pick<Call, "agentId" | "agentType">;

export interface ReadFacts {
  mode: Mode;
  config: GateConfig;
  /** Whether `exempt_paths` names a file. Only an oversized reading needs it. */
  isExempt?: (path: string) => boolean;
  call: Caller;
  reading: Reading;
  /** What the client would hand to the model; undefined for an unsized reading. */
  delivery: Delivery | undefined;
}

/**
 * Decides a first attempt by the thresholds alone. It has no side effects: the journal ensures that a file is held back
 * only once.
 */
export function decideByThresholds({ mode, config, isExempt, call, reading, delivery }: ReadFacts): GateDecision {
  if (mode === "off") return pass("mode_off");
  if (isDelegate(call, config)) return pass(call.agentId ? "subagent" : "exempt_agent");
  if (!reading.sized) {
    const logged = reading.doubt && mode !== "advisory";
    return logged ? { decision: "audit", rule: reading.rule, outcome: "audit" } : pass(reading.rule);
  }
  if (!reading.gate) return pass("within_limits");
  if (reading.sources.length === 0) return pass("not_a_read");
  if (reading.sources.some(({ path, real }) => isExempt?.(path) || isExempt?.(real))) return pass("exempt_path");
  if (mode === "advisory") return pass("mode_advisory");
  if (delivery && (delivery.stub || !findExceededLimit(delivery, config)))
    return { ...pass("client_cap"), outcome: "capped" };
  if (reading.acts) return { decision: "audit", rule: "shell_side_effects", outcome: "audit" };
  if (chooseRemedy(config) === "outline" && !printsOneFile(reading)) {
    return { decision: "audit", rule: "not_one_file", outcome: "audit" };
  }
  return { decision: mode, rule: reading.rule, outcome: mode === "audit" ? "would_redirect" : mode };
}

/** Whether a decision holds the read back, or would outside audit mode. */
export function isHoldOutcome({ outcome }: { outcome?: string }): boolean {
  return outcome === "redirect" || outcome === "outline" || outcome === "would_redirect";
}

/** Returns how a read is held back under this config. Audit mode is judged as if it redirected. */
export function chooseRemedy({ mode }: GateConfig): Remedy {
  return mode === "outline" ? mode : "redirect";
}

/** Whether the caller is a subagent or an exempt agent, whose reads are neither held back nor counted. */
export function isDelegate(call: Caller, config: GateConfig): boolean {
  if (call.agentId) return true;
  return (
    Boolean(call.agentType) && [config.worker_agent, ...config.exempt_agent_types].some((name) => runsAs(call, name))
  );
}

/** Whether a call comes from the named agent. Plugins prefix their agents' names, as in `plugin:name`. */
export function runsAs({ agentType }: Pick<Call, "agentType">, name: string): boolean {
  return agentType === name || Boolean(agentType?.endsWith(`:${name}`));
}

function printsOneFile({ sources, rough, partial, fails }: SizedReading): boolean {
  return sources.length === 1 && !rough && !partial && !fails;
}

function pass(rule: string): GateDecision {
  return { decision: "pass", rule };
}

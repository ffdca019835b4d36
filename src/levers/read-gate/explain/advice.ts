/** For `explain`: what to change for another verdict. */
import type { Project } from "../../../core/project.ts";
import { canUseFolder } from "../../../core/project.ts";
import type { Size } from "../../../lib/stream/measure.ts";
import type { ReadAssessment } from "../assess.ts";
import type { GateConfig } from "../config.ts";
import { isHoldOutcome } from "../decide.ts";
import { type EffectiveMode, holdsBack } from "../mode.ts";

const BY_RULE: Record<string, string> = {
  no_config: "The hook does nothing here until you run: token-optimizer setup",
  env_off: "Unset TOKEN_OPTIMIZER_MODE to switch the hook back on.",
  disabled: "To switch the hook back on, run: token-optimizer enable",
  degraded: "Every read passes until the config is fixed.",
  mode_off: "Set mode to audit, redirect or outline to have reads looked at.",
  mode_advisory: "Set mode to audit to log such reads, or to redirect or outline to hold them back.",
  exempt_path: "To have this file held back, take it out of exempt_paths.",
  exempt_agent: "To have this agent's reads held back, take it out of exempt_agent_types.",
  client_cap: "Nothing: the client already keeps most of this out of the conversation.",
  shell_side_effects: "Nothing: a command that may do more than read is never held back.",
  not_one_file: "Nothing: only a command that prints one file's text gets an outline.",
  cost_gate: "To hold back every oversized read, set cost_gate: false. The cost_ keys change the assumptions.",
  edited_file: "Nothing: an agent that is editing a file needs its exact text.",
  repeated_reads: "Raise cost_max_repeats to go on holding reads back in such a conversation.",
};

interface ExplainedDecision {
  rule: string;
  override: EffectiveMode["override"];
  assessment: ReadAssessment | undefined;
  size: Size | undefined;
}

export function adviseOnDecision(
  { rule, override, assessment, size }: ExplainedDecision,
  project: Project<GateConfig>,
): string[] {
  const holds = holdsBack(assessment?.decision);
  return [
    BY_RULE[rule],
    assessment?.outcome === "no_outline" && "Nothing: there is no useful outline of this, so the result goes through.",
    override?.rule === "capped" && "No setting lifts the client's cap to audit.",
    ...(assessment && size && isHoldOutcome(assessment) ? adviseOnSize(assessment, size) : []),
    holds &&
      !(project.stateDir && canUseFolder(project, project.stateDir)) &&
      "The state folder is missing, and the hook holds back nothing that it cannot record. Run: token-optimizer setup",
  ].filter((line) => typeof line === "string");
}

function adviseOnSize({ config }: ReadAssessment, size: Size): string[] {
  const raise = [
    ...(size.lines > config.max_lines ? [`max_lines to ${size.lines}`] : []),
    ...(size.bytes > config.max_bytes ? [`max_bytes to ${size.bytes}`] : []),
  ];
  const toPass = `To let it pass, read a smaller range, raise ${raise.join(" and ")}, or add the file to exempt_paths.`;
  const toHold = "To hold it back, run: token-optimizer setup --mode redirect, or --mode outline";
  return config.mode === "audit" ? [toPass, toHold] : [toPass];
}

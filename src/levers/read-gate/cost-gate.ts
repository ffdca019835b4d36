import type { GateConfig } from "./config.ts";
import { estimateHold, type HoldFigures } from "./cost.ts";
import { chooseRemedy, type GateDecision } from "./decide.ts";

/** What is known of the conversation when it makes a read. */
export interface ReadHistory {
  /** The file has been held back, so this call is the repeat. */
  heldBefore: boolean;
  edited: boolean;
  /** How many files were held back. `repeated` is how many of them were then read anyway. */
  held: number;
  repeated: number;
  /** The figures that the cost gate weighs, or the name of the fact that is missing for them. */
  stakes: HoldFigures | "model" | "price" | "context size";
}

/** Returns the changes that the cost gate makes to a decision to hold a read back. It has no side effects. */
export function weighHold(
  { heldBefore, edited, held, repeated, stakes }: ReadHistory,
  config: GateConfig,
): Partial<GateDecision> {
  if (heldBefore) return {};
  if (edited) return waive("edited_file");
  if (repeated >= config.cost_max_repeats && 2 * repeated >= held) return waive("repeated_reads");
  if (typeof stakes === "string") return {};
  const estimate = estimateHold(stakes, chooseRemedy(config), config);
  return estimate.saving_usd > estimate.cost_usd ? { estimate } : { ...waive("cost_gate"), estimate };
}

function waive(rule: string): GateDecision {
  return { decision: "pass", rule, outcome: "not_worth_it" };
}

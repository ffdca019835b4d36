/** The classifier's answer, and whether its plan may be followed. */

import type { Tier } from "./capability.ts";
import type { WorkKind } from "./terms.ts";
import { TIERS } from "./terms.ts";

/** The work that each role can be given. */
export const ROLES = {
  explorer: ["read_only", "analysis"],
  writer: ["read_only", "bounded_edit"],
  implementer: ["bounded_edit", "implementation", "complex_coding", "recurring_failure"],
  tester: ["bounded_edit", "implementation", "complex_coding"],
  reviewer: ["implementation", "complex_coding", "analysis"],
  architect: ["analysis", "architecture"],
} satisfies Record<string, WorkKind[]>;

export type Role = keyof typeof ROLES;

export interface PlannedChild {
  id: string;
  role: Role;
  work: WorkKind;
}

export interface Classification {
  work: WorkKind;
  sensitive: boolean;
  confidence: number;
  assignments: PlannedChild[];
}

export type Fallback = "timeout" | "failed" | "off_schema" | "low_confidence";

/** Returns why a plan cannot be followed, if it cannot. A plan is followed in full or not at all. */
export function findPlanFault(
  steps: PlannedChild[],
  tier: Tier,
  budget: number,
  tierOf: (work: WorkKind) => Tier,
): string | undefined {
  if (steps.length > budget) return "plan_over_budget";
  if (new Set(steps.map(({ id }) => id)).size < steps.length) return "plan_repeats_id";
  const fits = ({ role, work }: PlannedChild): boolean =>
    (ROLES[role] as WorkKind[]).includes(work) && TIERS.indexOf(tierOf(work)) <= TIERS.indexOf(tier);
  return steps.every(fits) ? undefined : "plan_incompatible";
}

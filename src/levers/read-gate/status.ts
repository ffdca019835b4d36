import type { Evidence, LeverStatus } from "../../ledger/capabilities.ts";
import type { GateConfig } from "./config.ts";
import { computeNetSaving } from "./held.ts";
import type { Mode } from "./mode.ts";
import { gateReporter } from "./report.ts";

const EFFECTS: Record<Mode, string> = {
  off: "off",
  audit: "only logged (audit)",
  advisory: "only counted (advisory)",
  redirect: "refused once (redirect)",
  outline: "outlined first (outline)",
};

export function describeGateStatus({ mode }: GateConfig, evidence: Evidence<GateConfig>): LeverStatus {
  const { totals } = gateReporter.gather(evidence);
  return {
    title: "Large reads",
    effect: EFFECTS[mode],
    actions: /^(would_redirect|redirect|outline)$/,
    realisedUsd: totals?.priced ? computeNetSaving(totals.balance) : undefined,
  };
}

import type { LeverStatus } from "../../ledger/capabilities.ts";
import type { RouterConfig } from "./config.ts";

export function describeRouterStatus({ routing_mode: mode }: RouterConfig): LeverStatus {
  return {
    title: "Choice of model",
    effect: mode === "on" ? "made for each prompt" : "only logged (shadow)",
    actions: /^(would_)?route_/,
  };
}

import { type CheckContext, type LeverChecks, ok, warning } from "../../core/check.ts";
import type { Installer } from "../../core/desired.ts";
import { plural } from "../../lib/text.ts";
import type { KeepWarmConfig } from "./config.ts";

export const keepWarmInstaller: Installer<KeepWarmConfig> = {
  needsMod: (config) => config.keep_warm_pings > 0,
};

export async function checkKeepWarm({
  project: { config },
  client,
}: CheckContext<KeepWarmConfig>): Promise<LeverChecks> {
  if (config.keep_warm_pings === 0 || !client.load.mod) return { details: [] };
  const check = [...config.keep_warm_returns, ...config.keep_warm_tool_returns].some(Boolean)
    ? ok("keep_warm", `at most ${plural(config.keep_warm_pings, "billed request")} a pause`)
    : warning("keep_warm", "sends nothing, as your pauses have not been measured", "run: token-optimizer optimize");
  return { details: [check] };
}

/** The gate's part in the plan. */
import { hasHooks } from "../../core/client.ts";
import type { Advisor } from "../../ledger/advisor.ts";
import { grouped } from "../../lib/format.ts";
import type { GateConfig } from "./config.ts";
import { describeGate, listSettings } from "./forecast.ts";
import { buildForecastSections } from "./forecast-sections.ts";
import { REACTIONS, simulateGate } from "./simulate.ts";

const { repeat_percent: repeats } = REACTIONS;

export const gateAdvisor: Advisor<GateConfig> = {
  stage: "content",
  /** Any mode but the default is the user's own choice, so nothing is proposed then. */
  propose(_history, { client, config }) {
    if (!hasHooks(client) || config.mode !== "audit") return [];
    return listSettings(config).map((setting) => ({
      // These modes would also move the exploring agent to a weaker model, which nobody has asked for.
      values: { ...setting, route_explore: false },
      change: `${setting.mode === "outline" ? "Give an outline of" : "Send a cheap worker to"} a file of over ${grouped(setting.max_lines)} lines, in place of reading it whole`,
      assumption: `The agent reads ${repeats.expected}% of those files whole after all (${repeats.high} to ${repeats.low}%).`,
    }));
  },
  simulate: (ledger, { client, config }, scenario) => simulateGate(ledger, { config, clients: [client] }, scenario),
  appendix: { describe: describeGate, render: buildForecastSections },
};

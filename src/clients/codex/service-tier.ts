/** Codex's terminal interface asks for the priority tier on some models unless the config names a tier. */
import type { DefaultTier } from "../../core/service-tier.ts";
import { dig } from "../../lib/values.ts";
import { findUserConfig, userConfig } from "./config.ts";

export const codexDefaultTier: DefaultTier = {
  tier: "priority",
  models: ["gpt-6-luna", "gpt-6-sol"],
  howToChoose: "/fast",
  trialFiles: { ".codex/config.toml": 'model = "gpt-6-luna"\nservice_tier = "fast"\n' },
  findChoice(env) {
    const [config, file] = [userConfig(env), findUserConfig(env)];
    const tier = config.service_tier;
    if (dig(config, "features", "fast_mode") === false) {
      return { isStandard: true, source: `features.fast_mode in ${file}` };
    }
    if (tier === undefined) return undefined;
    return { isStandard: tier === "default" || tier === "flex", source: `service_tier in ${file}` };
  },
  declareStandard: (env) => ({ file: findUserConfig(env), path: ["service_tier"], value: "default" }),
};

import { join } from "node:path";
import type { ModelSetting, ModelSettings } from "../../core/model-settings.ts";
import { dig, type Env } from "../../lib/values.ts";
import { userConfig } from "./config.ts";
import { codexHome } from "./home.ts";

const PATHS: Record<ModelSetting, string[]> = {
  model: ["model"],
  effort: ["model_reasoning_effort"],
  subagent_model: ["agents", "default_subagent_model"],
};

const findFile = (env: Env): string => join(codexHome(env), "config.toml");

export const codexModelSettings: ModelSettings = {
  middleModel: "gpt-6.1-terra",
  defaultEffort: "low",
  locate: (setting, env) => ({ file: findFile(env), path: PATHS[setting] }),
  findChosen(setting, env) {
    const value = dig(userConfig(env), ...PATHS[setting]);
    return value === undefined ? undefined : { value, source: findFile(env), isReplaceable: true };
  },
};

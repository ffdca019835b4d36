import { loadModelInstaller, readModelKey } from "../../config/model-settings.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import type { Env } from "../../lib/values.ts";
import type { SubagentConfig } from "./config.ts";
import { findStandingChoice } from "./conversation.ts";

/** The mod gives each conversation its subagents' model. The client's setting is used only where no mod can load. */
export async function loadSubagentInstaller(clients: Client[]): Promise<Installer<SubagentConfig>> {
  const bySetting = await loadModelInstaller("subagent_model", clients);
  const able = (await loadCapabilities(clients, "modelSettings", "mod")).filter(
    (one) => one.modelSettings.subagentVariable,
  );
  const findByMod = ({ id }: Client, env: Env): (typeof able)[number] | undefined =>
    able.find((one) => one.id === id && !one.mod.findObstacle(env));
  return {
    needsMod: (config) => able.some((client) => readModelKey(config, "subagent_model", client)),
    worksWithoutMod: () => true,
    findChoices({ client, config, env }) {
      const byMod = findByMod(client, env);
      const choice = byMod && findStandingChoice(config, byMod, undefined, env);
      return { key: "overruled_subagent_models", choices: choice ? [choice] : [] };
    },
    settings: (context) =>
      (bySetting.settings?.(context) ?? []).map((one) =>
        one.value && findByMod(context.client, context.env) ? { ...one, value: undefined } : one,
      ),
  };
}

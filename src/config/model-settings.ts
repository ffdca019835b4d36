/** The config keys of a lever that changes a client's model or effort, and how they reach the client. */
import { type TProperties, type TSchema, Type } from "@sinclair/typebox";
import { type Client, loadCapabilities, nameClientKey } from "../core/client.ts";
import type { SharedConfig } from "../core/config.ts";
import type { Installer } from "../core/desired.ts";
import type { ModelSetting } from "../core/model-settings.ts";
import type { Rollout } from "../core/rollout.ts";

export type ModelConfig<Name extends ModelSetting> = SharedConfig & Partial<Record<`${Name}_${string}`, string>>;

export function nameModelKey<Name extends ModelSetting>(setting: Name, client: Client): `${Name}_${string}` {
  return nameClientKey(setting, client);
}

export function readModelKey(config: SharedConfig, setting: ModelSetting, client: Client): string | undefined {
  return (config as ModelConfig<ModelSetting>)[nameModelKey(setting, client)];
}

/** Declares one key for each client that has this setting. */
export async function declareModelKeys(
  setting: ModelSetting,
  clients: Client[],
  describe: (client: Client) => TSchema,
): Promise<TProperties> {
  const able = await loadCapabilities(clients, "modelSettings");
  // This runs at build time, when the builder's own settings must not be read.
  const env = { HOME: "/nonexistent", USERPROFILE: "/nonexistent", PATH: "" };
  const settable = able.filter(({ modelSettings }) => "file" in (modelSettings.locate(setting, env) ?? {}));
  return Object.fromEntries(settable.map((client) => [nameModelKey(setting, client), Type.Optional(describe(client))]));
}

/**
 * Makes the installer, which is for the user only. In a repository's settings it would weaken every teammate's model.
 */
export async function loadModelInstaller(setting: ModelSetting, clients: Client[]): Promise<Installer<SharedConfig>> {
  const able = await loadCapabilities(clients, "modelSettings");
  return {
    settings({ client, config, env, installScope }) {
      const value = installScope === "user" ? readModelKey(config, setting, client) : undefined;
      const found = value && able.find(({ id }) => id === client.id)?.modelSettings.locate(setting, env);
      if (!found || "flag" in found) return [];
      const { others = [], ...place } = found;
      return [place, ...others].map((one) => ({ ...one, value, owner: setting, client: client.id }));
    },
  };
}

const SUBJECTS: Record<ModelSetting, string> = {
  model: "Run the main conversation on",
  subagent_model: "Run subagents on",
  effort: "Set the effort to",
};

export async function loadModelRollout(setting: ModelSetting, clients: Client[]): Promise<Rollout> {
  const able = await loadCapabilities(clients, "modelSettings");
  return {
    listOffers(client) {
      const controls = able.find(({ id }) => id === client.id)?.modelSettings;
      if (!controls || !("file" in (controls.locate(setting, Bun.env) ?? {}))) return [];
      const values = setting === "effort" ? ["medium", "low"] : [controls.middleModel];
      return values.map((value) => ({ [nameModelKey(setting, client)]: value }));
    },
    describe: (values, client) => `${SUBJECTS[setting]} ${values[nameModelKey(setting, client)]}`,
  };
}

/** The policy that an organisation gives Codex, through device management or in files. */
import { hidePolicyValues } from "../../core/organisation.ts";
import type { PolicyTarget } from "../../core/rollout.ts";
import { readManagedPreferences } from "../../lib/device-policy.ts";
import { attempt } from "../../lib/errors.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, type Env, type Fields, mergeFields } from "../../lib/values.ts";

export interface ManagedConfig {
  /** The user's own config yields to a `managed` layer, and overrides a `system` one. */
  scope: "managed" | "system";
  path: string;
  values: Fields;
}

export const codexPolicy: PolicyTarget = {
  folders: { linux: "/etc/codex", macos: "/etc/codex", windows: "C:/ProgramData/OpenAI/Codex" },
  settingsFile: "config.toml",
  hookFile: "hooks.json",
  isEnforced: false,
  advice:
    "Codex takes its settings as defaults, so a person's own config.toml wins. It trusts these hooks without asking.",
  allowsOnlyManaged: (env) => listRequirements(env).some(({ values }) => values.allow_managed_hooks_only === true),
  readInEffect: (env) => ({ ...readManagedSettings(env), hooks: readFile("hooks.json", env)[0]?.values.hooks }),
};

/** The managed config, merged over the machine's defaults. Empty on a machine that has neither. */
export function readManagedSettings(env: Env): Fields {
  return mergeFields(listManagedLayers(env).map(({ values }) => values));
}

/** Lists the managed layers, highest precedence first. */
export function listManagedLayers(env: Env): ManagedConfig[] {
  const managed = process.platform === "win32" ? [] : readFile("managed_config.toml", env);
  return [
    ...[...readPreference("config_toml_base64"), ...managed].map((one) => ({ ...one, scope: "managed" as const })),
    ...readFile("config.toml", env).map(({ path, values }) => ({
      path,
      values: hidePolicyValues(values, "codex", env),
      scope: "system" as const,
    })),
  ];
}

/** Lists the rules that no config can override, such as pinned features, highest precedence first. */
export function listRequirements(env: Env): Omit<ManagedConfig, "scope">[] {
  return [...readPreference("requirements_toml_base64"), ...readFile("requirements.toml", env)];
}

function readFile(name: string, env: Env): Omit<ManagedConfig, "scope">[] {
  const folder = process.platform === "win32" ? `${env.ProgramData ?? "C:/ProgramData"}/OpenAI/Codex` : "/etc/codex";
  const values = readSettings(folder, name);
  return Object.keys(values).length > 0 ? [{ path: `${folder}/${name}`, values }] : [];
}

function readPreference(key: string): Omit<ManagedConfig, "scope">[] {
  return readManagedPreferences("com.openai.codex", key).map(({ path, text }) => ({
    path,
    values: asFields(attempt(() => Bun.TOML.parse(Buffer.from(text, "base64").toString()))),
  }));
}

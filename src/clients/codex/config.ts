import { join } from "node:path";
import { readSettings } from "../../lib/settings-files.ts";
import type { Env, Fields } from "../../lib/values.ts";
import { asText, dig } from "../../lib/values.ts";
import { codexHome } from "./home.ts";

export function findUserConfig(env: Env): string {
  return join(codexHome(env), "config.toml");
}

export function userConfig(env: Env): Fields {
  return readSettings(codexHome(env), "config.toml");
}

/** The provider's address, if the user has set one. */
export function findEndpoint(env: Env): string | undefined {
  const config = userConfig(env);
  const own = dig(config, "model_providers", `${config.model_provider}`, "base_url");
  return asText(own ?? config.openai_base_url) ?? env.OPENAI_BASE_URL;
}

import { readSettings } from "../../lib/settings-files.ts";
import type { Env, Fields } from "../../lib/values.ts";
import { codexHome } from "./home.ts";

export function userConfig(env: Env): Fields {
  return readSettings(codexHome(env), "config.toml");
}

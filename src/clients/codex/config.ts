import type { Env, Fields } from "../../values.ts";
import { readSettings } from "../settings.ts";
import { codexHome } from "./usage.ts";

export function userConfig(env: Env): Fields {
  return readSettings(codexHome(env), "config.toml");
}

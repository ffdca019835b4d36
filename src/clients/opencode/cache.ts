/**
 * OpenCode's cache lasts five minutes. 2.x has one switch for the hour on a provider. 1.x has an option on each model,
 * which 2.x would send as a fifth cache marker where Anthropic takes four, so that goes in a file that 2.x never reads.
 */
import type { Provider } from "../../core/provider.ts";
import type { HourCache } from "../../levers/cache-ttl/capability.ts";
import { asText, dig, type Env } from "../../lib/values.ts";
import { identifyProvider } from "../claude/provider.ts";
import { nameLoggedModel } from "./catalogue.ts";
import {
  declareSetting,
  describeFound,
  findValue,
  nameProviderKey,
  readChain,
  type SettingKey,
  splitName,
  VERSION_1_FILE,
} from "./config.ts";
import { TRIAL_MODEL } from "./driver.ts";
import { findMajorVersion, requireRange } from "./versions.ts";

const PROVIDER = "anthropic";
/**
 * The versions on which the 1-hour cache works. Earlier releases of 1.x send its marker after five-minute ones, and 2.1
 * ignores the switch.
 */
const ACCEPTING = { 1: ">=1.18.34", 2: ">=2.2.5" };
const PROVIDER_SWITCH = nameProviderKey(PROVIDER, ["options", "cache", "ttl"], ["settings", "cache", "ttl"]);
const ADDRESS = nameProviderKey(PROVIDER, ["options", "baseURL"], ["settings", "baseURL"]);

export const opencodeHourCache: HourCache = {
  hidesLifetime: true,
  nameTarget(model, conversation, env) {
    if (conversation.setup.provider !== PROVIDER || !model.startsWith("claude-")) return undefined;
    if (findMajorVersion(env) === 2) return PROVIDER;
    const name = nameLoggedModel(model, conversation);
    return name && /^[a-z\d-]+$/.test(model) ? name : undefined;
  },
  nameTrialTarget: (env) => (findMajorVersion(env) === 2 ? PROVIDER : TRIAL_MODEL),
  findChoice(target, cwd, env) {
    const found = findValue(readChain(cwd, env), nameSwitch(target, env), env);
    if (!found) return undefined;
    const lifetime = (dig(found.value, "ttl") ?? found.value) === "1h" ? "1h" : "5m";
    const isInOurPlace = found.isUser && (findMajorVersion(env) === 2 || found.source.endsWith(VERSION_1_FILE));
    return { lifetime, source: describeFound(found), id: isInOurPlace ? `${target}=${lifetime}` : undefined };
  },
  findProvider,
  listSettings(target, env) {
    const [provider, model] = splitName(target);
    const major = findMajorVersion(env);
    if (provider !== PROVIDER || (major === 1 && !model)) return [];
    const [key, needs] = [nameSwitch(target, env), [requireRange(ACCEPTING[major], env)]];
    return major === 2
      ? [declareSetting(key, "1h", env, needs)]
      : [declareSetting(key, { type: "ephemeral", ttl: "1h" }, env, needs, VERSION_1_FILE)];
  },
};

function nameSwitch(target: string, env: Env): SettingKey {
  if (findMajorVersion(env) === 2) return PROVIDER_SWITCH;
  return nameProviderKey(PROVIDER, ["models", splitName(target)[1], "options", "cacheControl"]);
}

function findProvider(cwd: string | undefined, env: Env): Provider {
  const chain = readChain(cwd, env);
  const found = findValue(chain, ADDRESS, env) ?? findValue(chain, { older: ["provider", PROVIDER, "api"] }, env);
  const address =
    asText(found?.value)?.replace(/\{env:(\w+)\}/g, (_, name) => env[name] ?? "") || env.ANTHROPIC_BASE_URL;
  return identifyProvider((name) => (name === "ANTHROPIC_BASE_URL" ? address : undefined));
}

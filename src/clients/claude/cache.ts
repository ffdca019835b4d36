import { join } from "node:path";
import type { Actor, CacheSettings, LifetimeChoice } from "../../core/cache-settings.ts";
import type { Lifetime } from "../../core/conversation-state.ts";
import { asList, dig, type Env } from "../../lib/values.ts";
import { claudeHome } from "./home.ts";
import { type Effective, findSetting, findVariable, readSettingsChain } from "./precedence.ts";

const SETTINGS = { parent: "promptCacheTtl", worker: "subagentPromptCacheTtl" };
const VARIABLES = { parent: "CLAUDE_CODE_PROMPT_CACHE_TTL", worker: "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL" };

export const claudeCache: CacheSettings = {
  findDefault: (actor, billing) => (actor === "parent" && billing === "subscription" ? "1h" : "5m"),
  findChoice,
  locateSetting: (actor, env) => ({ file: join(claudeHome(env), "settings.json"), path: [SETTINGS[actor]] }),
  variables: VARIABLES,
  readRequest(body) {
    const breakpoint = asList(body.system).findLast((block) => dig(block, "cache_control"));
    return breakpoint ? (asLifetime(dig(breakpoint, "cache_control", "ttl")) ?? "5m") : undefined;
  },
};

/** The sources are tried from the strongest down. The client ignores a value that is no lifetime. */
function findChoice(actor: Actor, cwd: string | undefined, env: Env): LifetimeChoice | undefined {
  const chain = readSettingsChain(cwd, env);
  const describe = (name: string, { scope, path }: Effective<unknown>, lifetime?: Lifetime): LifetimeChoice => {
    const isUserSetting = scope === "user" && name === SETTINGS[actor];
    const place = scope === "project" || scope === "local" ? "project" : isUserSetting ? "user_setting" : "elsewhere";
    return { lifetime, place, source: `${name} in ${path ?? "your shell"}` };
  };
  const readSwitch = (name: string, lifetime?: Lifetime): LifetimeChoice | undefined => {
    const found = findVariable(chain, name);
    return found && /^(1|true|yes|on)$/i.test(found.value) ? describe(name, found, lifetime) : undefined;
  };
  const readValue = (name: string, found: Effective<unknown> | undefined): LifetimeChoice | undefined => {
    const lifetime = asLifetime(found?.value);
    return found && lifetime && describe(name, found, lifetime);
  };
  return (
    readSwitch("DISABLE_PROMPT_CACHING") ??
    readSwitch("FORCE_PROMPT_CACHING_5M", "5m") ??
    readValue(VARIABLES[actor], findVariable(chain, VARIABLES[actor])) ??
    readValue(SETTINGS[actor], findSetting(chain, SETTINGS[actor])) ??
    readSwitch("ENABLE_PROMPT_CACHING_1H", "1h")
  );
}

function asLifetime(value: unknown): Lifetime | undefined {
  return value === "5m" || value === "1h" ? value : undefined;
}

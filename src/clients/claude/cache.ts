import type { Lifetime } from "../../core/conversation-state.ts";
import type { Provider } from "../../core/provider.ts";
import type { Actor, CacheSettings, IdleCompactionFeature, LifetimeChoice } from "../../levers/cache-ttl/capability.ts";
import { asList, asText, dig, type Env } from "../../lib/values.ts";
import { isAtLeast } from "../shared/conventions.ts";
import { dropOwnVariables } from "./own-variables.ts";
import { type Effective, findSetting, findUserSettings, findVariable, readSettingsChain } from "./precedence.ts";
import { findHost, identifyProvider } from "./provider.ts";

const SETTINGS = { parent: "promptCacheTtl", worker: "subagentPromptCacheTtl" };
const VARIABLES = { parent: "CLAUDE_CODE_PROMPT_CACHE_TTL", worker: "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL" };
/** These figures come from the client's release notes and users' reports. We have not observed its timer. */
const IDLE_COMPACTION: IdleCompactionFeature = {
  lifetime: "1h",
  tokens: 200_000,
  afterMilliseconds: 54 * 60_000,
  since: "2.1.299",
};
const LEAST_IDLE_TOKENS = 100_000;
const SWITCHED_ON = /^(1|true|yes|on)$/i;

export const claudeCache: CacheSettings = {
  findDefault: (actor, billing) => (actor === "parent" && billing === "subscription" ? "1h" : "5m"),
  findChoice,
  findProvider,
  findIdleCompaction,
  locateSetting: (actor, env) => ({ file: findUserSettings(env), path: [SETTINGS[actor]] }),
  variables: VARIABLES,
  readRequest(body) {
    const breakpoint = asList(body.system).findLast((block) => dig(block, "cache_control"));
    return breakpoint ? (asLifetime(dig(breakpoint, "cache_control", "ttl")) ?? "5m") : undefined;
  },
};

/** Finds the chosen cache lifetime, trying its sources in order of precedence. The client ignores an invalid value. */
function findChoice(actor: Actor, cwd: string | undefined, env: Env): LifetimeChoice | undefined {
  const chain = readSettingsChain(cwd, dropOwnVariables(env));
  const describe = (name: string, { scope, path }: Effective<unknown>, lifetime?: Lifetime): LifetimeChoice => {
    const isUserSetting = scope === "user" && name === SETTINGS[actor];
    return {
      lifetime,
      source: `${name} in ${path ?? "your shell"}`,
      id: isUserSetting ? `${name}=${lifetime}` : undefined,
    };
  };
  const readSwitch = (name: string, lifetime?: Lifetime): LifetimeChoice | undefined => {
    const found = findVariable(chain, name);
    return found && SWITCHED_ON.test(found.value) ? describe(name, found, lifetime) : undefined;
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

function findIdleCompaction(
  version: string | undefined,
  cwd: string | undefined,
  env: Env,
): IdleCompactionFeature | undefined {
  if (version && !isAtLeast(version, IDLE_COMPACTION.since)) return undefined;
  const chain = readSettingsChain(cwd, env);
  const isOff =
    ["idleCompaction", "autoCompactEnabled"].some((name) => findSetting(chain, name)?.value === false) ||
    SWITCHED_ON.test(findVariable(chain, "DISABLE_AUTO_COMPACT")?.value ?? "");
  if (isOff) return undefined;
  const tokens = Number(findVariable(chain, "CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS")?.value);
  return tokens > 0 ? { ...IDLE_COMPACTION, tokens: Math.max(tokens, LEAST_IDLE_TOKENS) } : IDLE_COMPACTION;
}

/** The Claude apps gateway is reached through a login that policy asks for, with no variable. */
function findProvider(cwd: string | undefined, env: Env): Provider {
  const chain = readSettingsChain(cwd, env);
  // A running client's own variables count too, since --settings or its host may have overridden those in the files.
  const inShell = identifyProvider((name) => env[name]);
  const inFiles = identifyProvider((name) => findVariable(chain, name)?.value);
  const isRunning = env.CLAUDE_PROJECT_DIR !== undefined;
  const provider = isRunning && !inShell.isOwn ? inShell : inFiles;
  const gateway = findHost(asText(findSetting(chain, "forceLoginGatewayUrl")?.value));
  const isBehindGateway = gateway || findSetting(chain, "forceLoginMethod")?.value === "gateway";
  return provider.isOwn && isBehindGateway ? { route: "gateway", name: gateway ?? "gateway", isOwn: false } : provider;
}

function asLifetime(value: unknown): Lifetime | undefined {
  return value === "5m" || value === "1h" ? value : undefined;
}

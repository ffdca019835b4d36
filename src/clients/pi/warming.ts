/** pi repeats a request shortly before its cache lapses, where it expects that to pay. */
import { LIFETIME_MILLISECONDS } from "../../core/conversation-state.ts";
import type { Pause } from "../../ledger/replay/policy.ts";
import type { PingRules, Warming } from "../../levers/keep-warm/capability.ts";
import { isAtLeast } from "../shared/conventions.ts";
import { declareSetting, findUserSettings, readUserSettings } from "./settings.ts";

const SETTING = "cacheWarming";
const [SINCE, IDLE_BY_DEFAULT_SINCE] = ["0.86.0", "1.5.1"];
/** The providers for whose models pi knows the cache's lifetime. It pings for no other. */
const PROVIDERS = ["anthropic", "github-copilot", "radius"];
/** A repeat of a request with a budget for thinking would miss the cache. These models have no other kind of thinking. */
const BUDGETED_MODEL = /claude-(3|[a-z]+-4([.-][0-5])?(-\d{8})?$)/;
/** How long after a request pi goes on pinging, and the chance that it assumes for another request. */
const IN_TURN = { milliseconds: 60 * 60_000, chance: 1 };
const BETWEEN_TURNS = { milliseconds: 30 * 60_000, chance: 0.15 };
const LEAST_SAVING_USD = 0.05;
/** A ping is sent when this share of the lifetime is left. */
const MARGIN = 0.1;

const RULES: Record<string, PingRules> = {
  streaming: { planPing: (pause) => (pause.inTurn ? planPing(pause) : undefined) },
  idle: { planPing },
};

export const piWarming: Warming = {
  modes: Object.keys(RULES),
  meaning: "With `streaming` it pings only while a tool runs, and with `idle` also for 30 minutes between turns",
  recommended: { idle: "Keep a large cache warm for up to 30 minutes between turns" },
  findDefault(version) {
    if (!version || isAtLeast(version, IDLE_BY_DEFAULT_SINCE)) return "idle";
    return isAtLeast(version, SINCE) ? "streaming" : undefined;
  },
  // A project's settings have no say in this.
  findChoice(_cwd, env) {
    const value = readUserSettings(env)[SETTING];
    const isSet = value === "off" || readMode(value) !== undefined;
    return isSet
      ? { mode: readMode(value), source: `${SETTING} in ${findUserSettings(env)}`, isUserSetting: true }
      : undefined;
  },
  decide(mode, { steps }, { setup }) {
    const { model = "", effort } = steps.at(-1) ?? {};
    const canRepeat = model.startsWith("claude-") && (effort === "off" || !BUDGETED_MODEL.test(model));
    return canRepeat && PROVIDERS.includes(setup.provider ?? "") ? RULES[mode] : undefined;
  },
  listSettings: (mode, env) => [declareSetting([SETTING], mode, SINCE, env)],
  readMode,
};

function readMode(value: unknown): string | undefined {
  return Object.keys(RULES).find((mode) => mode === value);
}

/** pi weighs a miss at the price of a five-minute write, whichever lifetime it asks for. */
function planPing({ now, since, contextTokens, lifetime, expiresAt, rates, inTurn }: Pause): number | undefined {
  if (!lifetime || !rates) return undefined;
  const { milliseconds, chance } = inTurn ? IN_TURN : BETWEEN_TURNS;
  const due = expiresAt - MARGIN * LIFETIME_MILLISECONDS[lifetime];
  const saving = contextTokens * (chance * (rates.cacheWrite - rates.cacheRead) - rates.cacheRead) - rates.output;
  return saving >= LEAST_SAVING_USD && due >= now && due <= since + milliseconds ? due : undefined;
}

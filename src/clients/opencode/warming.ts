/** 2.x can resend a main conversation's context in a pause, at a fixed interval, until some time after its last request. */
import type { Warming } from "../../levers/keep-warm/capability.ts";
import { asFields, asText } from "../../lib/values.ts";
import { declareSetting, describeFound, findValue, readChain } from "./config.ts";
import { requireRange } from "./versions.ts";

const KEY = { older: ["warming"] };
const DEFAULTS = { interval: "4 minutes", duration: "30 minutes" };
const SETTINGS: Record<string, typeof DEFAULTS> = {
  "10m": { ...DEFAULTS, duration: "10 minutes" },
  "30m": DEFAULTS,
  "60m": { ...DEFAULTS, duration: "60 minutes" },
  trial: { interval: "1 second", duration: "5 seconds" },
};
const UNIT_MILLISECONDS: Record<string, number> = { second: 1000, minute: 60_000, hour: 3_600_000 };

export const opencodeWarming: Warming = {
  modes: Object.keys(SETTINGS),
  meaning: "It pings every 4 minutes, for this long after a request. `trial` is for the offline trial",
  recommended: Object.fromEntries(
    ["10m", "30m", "60m"].map((mode) => [mode, `Keep the cache warm for up to ${SETTINGS[mode]?.duration} of a pause`]),
  ),
  hidesPings: true,
  findChoice(cwd, env) {
    const found = findValue(readChain(cwd, env), KEY, env);
    return found && { mode: readMode(found.value), source: describeFound(found), isUserSetting: found.isUser };
  },
  decide(mode, { actor }) {
    const [interval, duration] = (SETTINGS[mode] ? Object.values(SETTINGS[mode]) : mode.split(" for ")).map(
      parseDuration,
    );
    if (actor !== "parent" || !interval || !duration) return undefined;
    return {
      firstPingMilliseconds: interval,
      // A ping that comes after the cache has lapsed only pays for the miss that the next request would have had.
      planPing: ({ now, since, expiresAt }) =>
        now + interval < Math.min(since + duration, expiresAt) ? now + interval : undefined,
    };
  },
  // Older releases of 1.x refuse to start with a key that they do not know.
  listSettings: (mode, env) => [declareSetting(KEY, SETTINGS[mode], env, [requireRange(">=2.1.2", env)])],
  readMode,
  trial: {
    mode: "trial",
    call: { tool: "shell", input: { command: "sleep 3" } },
    mark: "This is a keep-alive request",
  },
};

/** A value that is none of our modes is spelt out, as in "2 minutes for 1 hour". */
function readMode(value: unknown): string | undefined {
  if (!value) return undefined;
  const own = asFields(value);
  const setting = {
    interval: asText(own.interval) ?? DEFAULTS.interval,
    duration: asText(own.duration) ?? DEFAULTS.duration,
  };
  const mode = Object.keys(SETTINGS).find((one) => Bun.deepEquals(SETTINGS[one], setting));
  return mode ?? `${setting.interval} for ${setting.duration}`;
}

function parseDuration(text: string): number | undefined {
  const [, count, unit = ""] = /^([\d.]+) (second|minute|hour)s?$/.exec(text) ?? [];
  return Number(count) * (UNIT_MILLISECONDS[unit] ?? 0) || undefined;
}

/** pi's cache lasts five minutes, or an hour with a variable. It has no setting for that. */
import type { HourCache } from "../../levers/cache-ttl/capability.ts";

const VARIABLE = "PI_CACHE_RETENTION";
/** pi asks other providers for the hour too, but a log cannot show whether they grant it. */
const PROVIDER = "anthropic";

export const piHourCache: HourCache = {
  nameTarget: (model, { setup }) => (setup.provider === PROVIDER && model.startsWith("claude-") ? PROVIDER : undefined),
  findChoice: (_target, _cwd, env) =>
    env[VARIABLE] ? { lifetime: env[VARIABLE] === "long" ? "1h" : "5m", source: VARIABLE } : undefined,
  manualStep: process.platform === "win32" ? `setx ${VARIABLE} long` : `export ${VARIABLE}=long`,
};

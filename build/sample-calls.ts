/** Payloads and a user's config that the build, the benchmark and the stress run share. */
import { join } from "node:path";
import { userFolder } from "../src/lib/user-folders.ts";
import { writeScratchFile } from "../src/lib/write.ts";

const HOUR = 3_600_000;

/** What Claude Code gives a status line. */
export const STATUS = {
  model: { id: "claude-opus-5-6" },
  cost: { total_cost_usd: 4.2 },
  context_window: {
    context_window_size: 1e6,
    used_percentage: 63,
    current_usage: { cache_read_input_tokens: 250_000 },
  },
  prompt_cache: { warm: true, ttl: "1h", expires_at: Date.now() / 1000 + 3600 },
  rate_limits: { five_hour: { used_percentage: 23 } },
};

const state = {
  model: "claude-opus-5-6",
  contextTokens: 200_000,
  cache: { lifetime: "1h", expiresAt: Date.now() + HOUR },
  limits: [],
};

/** What the mod says when a conversation opens, and when a turn ends. */
export const MOD_FACTS = {
  open: { kind: "open", interactive: true, state },
  idle: { kind: "idle", after: "turn", since: Date.now(), pings: 0, interactive: true, state },
};

/** Turns on the gate and the levers that follow the mod, for every repository. */
export function writeUserConfig(home: string, more = ""): void {
  const config = `mode: redirect\nkeep_warm_pings: 3\nstatusline: on\n${more}\n`;
  writeScratchFile(join(userFolder("config", { HOME: home }), "config.yaml"), config);
}

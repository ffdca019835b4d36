/** Small ledgers at round prices, so that a lever's saving can be worked out by hand. */
import { CLIENTS } from "../../src/clients/table.ts";
import { priceSavings } from "../../src/core/cost.ts";
import { sum } from "../../src/lib/statistics.ts";
import { OPUS, TIME } from "./transcripts.ts";

/** In USD for a million tokens, so every saving below is in millionths of a dollar. */
const PRICE = { input: 10, cache_write: 12, cache_write_1h: 20, cache_read: 1, output: 50, tiers: { priority: 2 } };
const PRICES = { [OPUS]: PRICE, "gpt-6-luna": PRICE, "gpt-6.2-sol": PRICE };

export const item = (cause, part, name, tokens, more = {}) => ({ cause, part, name, characters: 0, tokens, ...more });
export const callOf = (tool) => [item("agent_text", "tool_input", tool, 0), item("tool_results", tool, undefined, 0)];

export const step = (cacheRead, cacheWrite, { minute = 0, ...more } = {}) => ({
  id: "request",
  time: Date.parse(TIME) + minute * 60_000,
  model: OPUS,
  actor: "parent",
  tokens: { input: 0, cacheRead, cacheWrite, cacheWrite1h: 0, output: 0 },
  added: [],
  ...more,
});

export const conversation = (steps, { asides = [], totalled, day = 0, ...more } = {}) => ({
  id: `day-${day}`,
  client: "claude",
  cwd: undefined,
  setup: { version: "2.1.358", interactive: true },
  prices: PRICES,
  logsUsage: true,
  threads: [
    {
      actor: "parent",
      steps: steps.map((one) => ({ ...one, time: one.time + day * 86_400_000 })),
      asides: asides.map((one) => ({ ...one, time: one.time + day * 86_400_000 })),
      earlier: [],
      totalled,
    },
  ],
  ...more,
});

export const inputOf = (repo, id, config = {}, version = undefined) => ({
  client: CLIENTS.find((client) => client.id === id),
  version,
  config: { mode: "audit", ...config },
  env: repo.env,
});

export const countSaved = (before, after) => Math.round(1e6 * sum(priceSavings(before, after)));

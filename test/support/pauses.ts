/** Conversations whose context stays at one size, so that their bills can be worked out by hand. */
import { claude } from "../../src/clients/claude/client.ts";
import { priceSavings } from "../../src/core/cost.ts";
import { sum } from "../../src/lib/statistics.ts";
import { defaultConfig } from "../../src/project/repository.ts";
import { Repo } from "./repo.ts";
import { OPUS, TIME } from "./transcripts.ts";

export const at = (minute) => Date.parse(TIME) + minute * 60_000;

/** A request at each of these minutes. Its 100,000 tokens cost $0.02 to read, $0.50 to write, or $0.80 for an hour. */
export function threadAt(
  minutes,
  { lifetime = "5m", size = 100_000, shared = 0, actor = "parent", model = OPUS } = {},
) {
  const steps = minutes.map((minute, index) => {
    const isWarm = minute - minutes[index - 1] <= (lifetime === "1h" ? 60 : 5);
    const cacheRead = isWarm ? size : shared;
    const cacheWrite = size - cacheRead;
    const tokens = { input: 0, output: 0, cacheRead, cacheWrite, cacheWrite1h: lifetime === "1h" ? cacheWrite : 0 };
    const opening = index === 0 ? [{ cause: "prefix", part: "system", characters: 0, tokens: size }] : undefined;
    return { id: `${index}`, time: at(minute), model, actor, tokens, opening, added: [] };
  });
  return { actor, steps, asides: [], earlier: [] };
}

export const conversationOf = (threads, setup = {}, more = {}) => ({
  id: "conversation",
  client: "claude",
  setup,
  threads: [threads].flat(),
  logsUsage: true,
  ...more,
});

export const inputOf = (values = {}, env = new Repo().env) => ({
  client: claude,
  config: { ...defaultConfig(), ...values },
  env,
});

export const savingOf = (before, after) => sum(priceSavings(before, after));

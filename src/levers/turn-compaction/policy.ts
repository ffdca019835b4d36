/** What the config's values mean for a client, and which values a plan may recommend. */
import type { Client } from "../../core/client.ts";
import type { TurnConfig, TurnValues } from "./config.ts";
import type { TurnPolicy } from "./decide.ts";

/** Under this size, the summaries and the re-reading can cost more than the smaller context saves. */
export const LEAST_RECOMMENDED_TOKENS = 130_000;
const RECOMMENDED_TOKENS = [LEAST_RECOMMENDED_TOKENS, 160_000, 200_000, 250_000];
/** A context that is mostly its prefix stays large after a compaction, and must not be compacted at every turn. */
const LEAST_GROWTH_TOKENS = 50_000;

/** Whether the lever is on for a client. It never is for a client with no carry-over. */
export function isOnFor(config: TurnConfig, { load }: Client): boolean {
  const {
    turn_compaction_claude: turn,
    turn_compaction_idle_claude: idle,
    turn_compaction_percent_codex: percent,
  } = config;
  return Boolean(config.enabled && load.recall && (load.mod ? turn || idle : percent));
}

/** The policy of a client that has the mod. It holds for the main thread of a conversation in the client's terminal. */
export function readModPolicy(values: TurnValues): TurnPolicy {
  const { turn_compaction_claude: turnTokens = Infinity, turn_compaction_idle_claude: idleTokens = Infinity } = values;
  // A compaction that was skipped at a turn's end, because the user was typing, is tried again before the cache
  // expires.
  return {
    turnTokens,
    idleTokens: Math.min(turnTokens, idleTokens),
    leastGrowth: LEAST_GROWTH_TOKENS,
    isByClient: false,
  };
}

/** The policy of a client that has a setting, in a thread where 100% stands for `fullTokens`. */
export function readSettingPolicy(
  { turn_compaction_percent_codex: percent }: TurnValues,
  fullTokens: number,
): TurnPolicy {
  const turnTokens = percent ? Math.floor((fullTokens * percent) / 100) : Infinity;
  return { turnTokens, idleTokens: Infinity, leastGrowth: 0, isByClient: true };
}

export function listModValues(): TurnValues[] {
  return RECOMMENDED_TOKENS.flatMap((idle) => [
    { turn_compaction_idle_claude: idle },
    ...RECOMMENDED_TOKENS.filter((turn) => turn >= idle).map((turn) => ({
      turn_compaction_idle_claude: idle,
      turn_compaction_claude: turn,
    })),
  ]);
}

/** One percentage serves every model, so it is taken of the smallest context among those that the user runs. */
export function listSettingValues(smallestFullTokens: number): TurnValues[] {
  return RECOMMENDED_TOKENS.map((tokens) => Math.ceil((100 * tokens) / smallestFullTokens))
    .filter((percent) => percent <= 80)
    .map((percent) => ({ turn_compaction_percent_codex: percent }));
}

import type { LeverStatus } from "../../ledger/capabilities.ts";
import { grouped } from "../../lib/format.ts";
import type { TurnValues } from "./config.ts";

export function describeTurnStatus(values: TurnValues): LeverStatus {
  const percent = values.turn_compaction_percent_codex;
  const bySetting = percent && `when a turn ends with ${percent}% of the context filled`;
  const byMod = describeModValues(values);
  return {
    effect: [byMod, bySetting].filter(Boolean).join("; "),
    actions: bySetting && !byMod ? undefined : /^compacted$/,
  };
}

/** Describes the mod's values. The result is empty if neither is set. */
export function describeModValues(values: TurnValues): string {
  const { turn_compaction_claude: turn, turn_compaction_idle_claude: idle } = values;
  return [
    turn && `when a turn ends above ${grouped(turn)} tokens`,
    idle && `just before the cache lapses above ${grouped(idle)} tokens`,
  ]
    .filter(Boolean)
    .join(", and ");
}

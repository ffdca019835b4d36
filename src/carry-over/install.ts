/** The hooks that the carry-over needs. */
import { adviseSetup, broken, type Check, type CheckContext } from "../core/check.ts";
import type { Trigger } from "../core/client-setup.ts";
import type { Compaction } from "../core/compaction.ts";
import type { SharedConfig } from "../core/config.ts";

export function listCarryOverTriggers({ mayHideRewind }: Compaction): Trigger[] {
  return mayHideRewind
    ? ["session_start", "before_compaction", "before_prompt"]
    : ["session_start", "before_compaction"];
}

/** Returns a failed check if any of the carry-over's hooks is not registered. */
export function findCarryOverFault(context: CheckContext<SharedConfig>, compaction: Compaction): Check | undefined {
  const { missing } = context.findRegistrations(...listCarryOverTriggers(compaction));
  const fix = `${adviseSetup(context.client)} --scope user`;
  return missing && broken("carry-over", `no hook on ${missing.map(({ event }) => event).join(", ")}`, fix);
}

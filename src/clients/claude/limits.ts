/** Claude Code's limits, as it names them in its logs, to the status line and to the mod. The mod bundles this file. */
import type { PlanLimit } from "../../core/conversation-state.ts";
import { asPercent, FIVE_HOURS, type LimitReading, ONE_WEEK } from "../../core/limits.ts";

/** Parses the client's id for a limit, such as `seven_day_opus`, or its description of one. */
export function parseLimit(name: string): Pick<LimitReading, "minutes" | "scope"> {
  const model = /opus|sonnet|fable/i.exec(name.replace("overage_included", "fable"))?.[0].toLowerCase();
  if (model) return { minutes: ONE_WEEK, scope: model };
  if (/seven_day|weekly/i.test(name)) return { minutes: ONE_WEEK };
  if (/five_hour|5-hour|session/i.test(name)) return { minutes: FIVE_HOURS };
  return /overage|spend|credit/i.test(name) ? { scope: "spend" } : {};
}

/** Returns the limit, or nothing if `share` is not a percentage. `resetsAt` is in milliseconds since 1970. */
export function readPlanLimit(name: string, share: unknown, resetsAt: number): PlanLimit[] {
  const usedPercent = asPercent(share);
  return usedPercent === undefined ? [] : [{ name, ...parseLimit(name), usedPercent, resetsAt: resetsAt || undefined }];
}

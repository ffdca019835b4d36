/** Estimates how the last plan would have eased the limits that were hit. Its saving comes from the stored replay. */
import { sum } from "../../lib/statistics.ts";
import type { Headline } from "../forecast/headline.ts";
import type { WindowRow } from "./limits.ts";

export interface Help extends Pick<Headline, "day" | "text" | "changes" | "command"> {
  /** The hits that allow an estimate: those of a reported window, in a profile that the plan covers. */
  hits_estimated: number;
  hits_avoided: number;
  /** How much sooner those hits' lockouts would have ended, in total. */
  minutes_gained: number;
}

/**
 * What a user would have asked for while locked out is not logged, so work is taken to go on at the window's pace up to
 * the hit. A plan that saves a fifth then makes the window last a quarter longer. It saves nothing of use elsewhere.
 */
export function estimateHelp(windows: WindowRow[], headline: Headline | undefined): Help | undefined {
  if (!headline) return undefined;
  const { day, text, changes, command, shares } = headline;
  const outcomes = windows.flatMap((window) => {
    const { client, profile, start, end, hit_at: hit } = window;
    const planned = shares.find((one) => one.client === client && (one.home ?? profile) === profile);
    if (!hit || !planned || window.hit_limit !== window.limit || window.times !== "reported" || window.requests === 0)
      return [];
    const saved = Math.max(0, planned.share) * findLocalShare(window, windows);
    const later = +start + (+hit - +start) / (1 - saved);
    return { isAvoided: later >= +end, minutes: Math.min((later - +hit) / 60_000, window.locked_minutes ?? 0) };
  });
  return {
    day,
    text,
    changes,
    command,
    hits_estimated: outcomes.length,
    hits_avoided: outcomes.filter(({ isAvoided }) => isAvoided).length,
    minutes_gained: Math.round(sum(outcomes.map(({ minutes }) => minutes))),
  };
}

/**
 * Estimates the local share of a window. Without percentages, one that was hit at a lower cost than another of its kind
 * was partly filled elsewhere.
 */
function findLocalShare(window: WindowRow, windows: WindowRow[]): number {
  const { client, profile, limit, elsewhere_percent: elsewhere, cost_usd: cost } = window;
  if (elsewhere !== undefined) return 1 - elsewhere / 100;
  const alike = windows.filter((one) => one.client === client && one.profile === profile && one.hit_limit === limit);
  return (cost ?? 0) / (Math.max(...alike.map(({ cost_usd }) => cost_usd ?? 0)) || 1);
}

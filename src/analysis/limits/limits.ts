/** The data of `limits`: each window with what filled it, the hits, and what the last plan would have done about them. */
import { nameLimit } from "../../core/limits.ts";
import type { Project } from "../../core/project.ts";
import type { Config } from "../../levers/table.ts";
import { sum } from "../../lib/statistics.ts";
import { findHeadline } from "../forecast/headline.ts";
import type { OpenLedger } from "../ledger.ts";
import { learnMeters, type MeterVerdict } from "../meter/learn.ts";
import { type Contents, listContents } from "./contents.ts";
import { findUseElsewhere } from "./elsewhere.ts";
import { estimateHelp, type Help } from "./help.ts";
import { listLimitReadings } from "./readings.ts";
import { findState, measureSpans, type TimeSpan } from "./state.ts";
import { type LimitWindow, LONGEST_WINDOW_MINUTES } from "./window.ts";
import { listWindows } from "./windows.ts";

export interface Limits {
  now: Date;
  /** The windows, oldest first. */
  windows: WindowRow[];
  hits: HitTotals;
  /** How many readings were dropped because their share was not a number from 0 to 100. */
  refused_readings: number;
  /** Whether cache reads count, for each profile whose client leaves that in doubt and has given percentages. */
  meters: MeterVerdict[];
  /** Undefined where no recent forecast covers all projects. */
  help: Help | undefined;
}

export interface HitTotals {
  count: number;
  /** The minutes locked out up to now. Overlapping lockouts of one account count once. */
  locked_minutes: number;
  /** The hits that `locked_minutes` leaves out, because their resets are not known. */
  without_reset: number;
}

/** What is known of a window without looking into its conversations. */
export interface WindowFacts {
  client: string;
  /** The client's folder. */
  profile: string | undefined;
  plan: string | undefined;
  /** The limit's name, such as `5-hour` or `weekly opus`. */
  limit: string;
  minutes: number;
  start: Date;
  end: Date;
  times: "reported" | "estimated";
  open: boolean;
  used_percent: number | undefined;
  read_at: Date | undefined;
  /** Whether the window will last until its reset. Undefined for a past window, and if the pace is not known. */
  lasts: boolean | undefined;
  runs_out_at: Date | undefined;
  hit: boolean;
  hit_at: Date | undefined;
  /**
   * The limit that was hit while the window was open. That is the window's own, unless a refusal named another or none.
   */
  hit_limit: string | undefined;
  refusals: number;
  locked_minutes: number | undefined;
  /** Set while the lockout lasts. */
  locked_until: Date | undefined;
}

export interface WindowRow extends WindowFacts, Contents {
  /** The estimated part of `used_percent` that no local request explains. */
  elsewhere_percent: number | undefined;
}

/** The time from which conversations must be listed, for the windows from `since` on to be whole. */
export function findListingStart(since: number | undefined): number | undefined {
  return since && since - LONGEST_WINDOW_MINUTES * 60_000;
}

/** Whether any client reported a limit. This is far quicker than building the windows. */
export function hasReadings(ledger: OpenLedger, since: number | undefined): boolean {
  return listLimitReadings(ledger, ledger.listEverywhere(since), since).length > 0;
}

/** Reads, in full, every window that is open at some time from `since` up to `until`. */
export function readLimits(
  ledger: OpenLedger,
  project: Project<Config>,
  { since, until = Infinity }: { since?: number; until?: number },
  now = Date.now(),
): Limits {
  const from = findListingStart(since);
  const conversations = ledger.listEverywhere(from);
  const all = listWindows(ledger, conversations, listLimitReadings(ledger, conversations, from));
  const elsewhere = findUseElsewhere(all);
  const windows = all.filter(({ start, end }) => end > (since ?? -Infinity) && start < until);
  const meters = learnMeters(ledger, now, { windows: all, since });
  const contents = listContents(
    windows,
    ledger.timelines,
    ({ client, home }) => meters.find((one) => one.client === client && one.home === home)?.meter ?? "usd",
  );
  const rows = windows.map((window, index) => ({
    ...describeWindow(window, now),
    elsewhere_percent: elsewhere.get(window),
    ...(contents[index] as Contents),
  }));
  const readings = windows.flatMap((window) => window.readings);
  return {
    now: new Date(now),
    windows: rows,
    hits: sumHits(windows, now),
    refused_readings: readings.filter(({ usedPercent, isRefusal }) => usedPercent === undefined && !isRefusal).length,
    meters,
    help: estimateHelp(rows, findHeadline(ledger.memos, project, undefined)),
  };
}

export function describeWindow(window: LimitWindow, now: number): WindowFacts {
  const { isOpen, fullest, hit, runsOutAt } = findState(window, now);
  const toDate = (time: number | undefined): Date | undefined => (time === undefined ? undefined : new Date(time));
  const lasts = runsOutAt === undefined ? undefined : runsOutAt >= window.end;
  return {
    client: window.client,
    profile: window.home,
    plan: window.plan,
    limit: nameLimit(window),
    minutes: window.minutes,
    start: new Date(window.start),
    end: new Date(window.end),
    times: window.isReported ? "reported" : "estimated",
    open: isOpen,
    used_percent: fullest?.usedPercent,
    read_at: toDate(fullest?.time),
    lasts: isOpen && hit?.isOwnLimit ? false : lasts,
    runs_out_at: lasts === false ? toDate(runsOutAt) : undefined,
    hit: hit !== undefined,
    hit_at: toDate(hit?.time),
    hit_limit: hit && nameLimit(hit.isOwnLimit ? window : hit),
    refusals: hit?.refusals ?? 0,
    locked_minutes: hit?.lockouts.length === 0 ? undefined : countMinutes(hit?.lockouts ?? [], now),
    locked_until: toDate(hit?.lockouts.findLast(([from, to]) => from <= now && now < to)?.[1]),
  };
}

export function sumHits(windows: LimitWindow[], now: number): HitTotals {
  const hits = windows.flatMap((window) => {
    const { hit } = findState(window, now);
    return hit ? { ...hit, account: `${window.client} ${window.home} ${window.plan}` } : [];
  });
  const accounts = [...Map.groupBy(hits, ({ account }) => account).values()];
  const lockouts = accounts.map((own) => own.flatMap((hit) => hit.lockouts));
  return {
    count: hits.length,
    locked_minutes: sum(lockouts.map((spans) => countMinutes(spans, now))),
    without_reset: hits.filter((hit) => hit.lockouts.length === 0).length,
  };
}

function countMinutes(spans: TimeSpan[], now: number): number {
  return Math.round(measureSpans(spans, now) / 60_000);
}

/**
 * Decides whether cache reads count against a subscription's limits. No weights are fitted. Spans that differ in their
 * share of reads are compared in pairs, and a pair votes for the meter under which both rose at the same rate. A meter
 * is accepted once clearly more than half of the votes are for it, by a test that stays valid however often it is run.
 */
import { CLIENTS } from "../../clients/table.ts";
import type { Meter } from "../../core/meters.ts";
import { type LearnedMeter, storeLearnedMeters } from "../../ledger/history/learned-meters.ts";
import { mean } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { OpenLedger } from "../ledger.ts";
import { listLimitReadings } from "../limits/readings.ts";
import type { LimitWindow } from "../limits/window.ts";
import { listWindows } from "../limits/windows.ts";
import { listSpans, type MeteredSpan } from "./spans.ts";

export interface MeterVerdict extends LearnedMeter {
  /** The number of pairs of spans that were compared. */
  comparisons: number;
  votes: Record<Meter, number>;
}

const DAY_MILLISECONDS = 86_400_000;
/** A provider can change its meter, so older evidence is dropped. */
const EVIDENCE_DAYS = 60;
/** A provider can also change a limit's size, so the spans of a pair are at most this far apart. */
const PAIR_DAYS = 3;
/** The ratio of the two meters' amounts must differ by this factor between the spans of a pair. */
const LEAST_CONTRAST = 1.4;
/** How far a pair may be from a meter and still vote for it, as a share of the distance to the other meter. */
const TOLERANCE = 0.35;
/** The shares of agreeing pairs that the test takes as its alternatives to an even split. */
const BETS = [0.65, 0.75, 0.85, 0.95];
/**
 * By Ville's inequality, a meter that gets at most half of the votes has at most a 1% chance of ever reaching odds of
 * 100. An accepted meter is kept until its odds fall much lower, so that one stray pair does not change the plan.
 */
const ODDS = { toAccept: 100, toKeep: 10 };

const METER_WORDS: Record<Meter, string> = { usd: "yes, about as the API prices them", reads_free: "no, or hardly" };

/**
 * Returns a verdict for each profile that has percentages and whose client has several possible meters. It uses the
 * conversations of every project. The windows in `built` are reused if they reach back far enough.
 */
export function learnMeters(
  ledger: OpenLedger,
  now = Date.now(),
  built?: { windows: LimitWindow[]; since: number | undefined },
): MeterVerdict[] {
  const since = now - EVIDENCE_DAYS * DAY_MILLISECONDS;
  const isInDoubt = ({ client }: { client: string }): boolean =>
    CLIENTS.some(({ id, subscriptionMeters }) => id === client && subscriptionMeters);
  const buildWindows = (): LimitWindow[] => {
    // These clients log no percentages, so there is nothing to learn unless we have captured some.
    if (listLimitReadings(ledger, [], since).length === 0) return [];
    const conversations = ledger.listEverywhere(since).filter(isInDoubt);
    return listWindows(ledger, conversations, listLimitReadings(ledger, conversations, since));
  };
  const windows = built && (built.since ?? 0) <= since ? built.windows : buildWindows();
  const verdicts = judgeWindows(windows.filter((one) => one.start > since && isInDoubt(one)));
  if (verdicts.length > 0) storeLearnedMeters(ledger.memos, verdicts);
  return verdicts;
}

export function judgeWindows(windows: LimitWindow[]): MeterVerdict[] {
  const measured = windows.filter(({ points, scope }) => points.length > 0 && !scope);
  return Array.from(Map.groupBy(measured, ({ client, home }) => `${client} ${home}`).values(), (own) => {
    const { client, home } = own[0] as LimitWindow;
    // The longer limits count the same requests again, and more coarsely.
    const shortest = Math.min(...own.map(({ minutes }) => minutes));
    return { client, home, ...judgeSpans(own.filter(({ minutes }) => minutes === shortest).flatMap(listSpans)) };
  });
}

export function judgeSpans(spans: MeteredSpan[]): Omit<MeterVerdict, "client" | "home"> {
  const pairs = pairSpans(spans.toSorted((a, b) => a.end - b.end));
  const listVotes = (meter: Meter): boolean[] => pairs.flatMap((pair) => castVote(pair, meter) ?? []);
  const [usd, free] = [listVotes("usd"), listVotes("reads_free")];
  const [counts, isFree] = [isAccepted(usd), isAccepted(free)];
  return {
    meter: counts === isFree ? undefined : counts ? "usd" : "reads_free",
    comparisons: pairs.length,
    votes: { usd: usd.filter(Boolean).length, reads_free: free.filter(Boolean).length },
  };
}

export function describeVerdict({ meter, comparisons, votes }: MeterVerdict): string {
  const question = "Whether cached reads count against your limits";
  const pairs = `${plural(comparisons, "comparison")} of your percentages with your tokens`;
  if (meter) return `${question}: ${METER_WORDS[meter]}, by ${votes[meter]} of ${pairs}. The plan goes by that.`;
  return `${question}: not known yet${comparisons > 0 ? `, after ${pairs}` : ""}. The plan suits both answers.`;
}

/**
 * Pairs each span, at most once, with the latest earlier one that contrasts with it. Their rises do not affect the
 * pairing.
 */
function pairSpans(spans: MeteredSpan[]): [MeteredSpan, MeteredSpan][] {
  const pairs: [MeteredSpan, MeteredSpan][] = [];
  let waiting: MeteredSpan[] = [];
  for (const span of spans) {
    waiting = waiting.filter(({ end }) => span.end - end <= PAIR_DAYS * DAY_MILLISECONDS);
    const index = waiting.findLastIndex(
      (other) => other.kind === span.kind && Math.abs(measureContrast(other, span)) >= Math.log(LEAST_CONTRAST),
    );
    if (index < 0) waiting.push(span);
    else pairs.push([waiting.splice(index, 1)[0] as MeteredSpan, span]);
  }
  return pairs;
}

function measureContrast(a: MeteredSpan, b: MeteredSpan): number {
  return Math.log(a.spent.usd / a.spent.reads_free / (b.spent.usd / b.spent.reads_free));
}

/**
 * Returns a pair's vote for or against a meter. A pair abstains if it misses the meter on the side away from the other
 * one. It votes against if elapsed time explains it better than tokens, since steady use elsewhere can look like either
 * meter.
 */
function castVote([a, b]: [MeteredSpan, MeteredSpan], meter: Meter): boolean | undefined {
  const measureMisfit = (amountOfA: number, amountOfB: number): number =>
    Math.log(a.rise / amountOfA / (b.rise / amountOfB));
  const misfit = measureMisfit(a.spent[meter], b.spent[meter]);
  const towardsOther = (misfit / measureContrast(a, b)) * (meter === "usd" ? -1 : 1);
  if (towardsOther < -TOLERANCE) return undefined;
  return towardsOther <= TOLERANCE && Math.abs(misfit) < Math.abs(measureMisfit(a.end - a.start, b.end - b.start));
}

/** Whether the votes accept a meter. The odds are a likelihood ratio against a fair coin, averaged over `BETS`. */
function isAccepted(votes: boolean[]): boolean {
  let logOdds = BETS.map(() => 0);
  let stands = false;
  for (const isFor of votes) {
    logOdds = BETS.map((bet, index) => (logOdds[index] as number) + Math.log(2 * (isFor ? bet : 1 - bet)));
    stands = mean(logOdds.map(Math.exp)) >= (stands ? ODDS.toKeep : ODDS.toAccept);
  }
  return stands;
}

/** What a replay cannot read from the thread that it walks. The user's own logs replace a figure where they can. */
import { PING_TOKENS } from "../../core/cost.ts";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import { memoized } from "../../lib/memoize.ts";
import type { EstimateRange, Scenario } from "../capabilities.ts";
import { FIVE_MINUTES, measureLifetime } from "./cache.ts";
import { estimateOverhead, estimateRereadShare, type Overhead } from "./overhead.ts";
import { findTimeline, IN_TURN, OPENS, type ReplayRow, type ReplayTimeline, SWITCHED } from "./timeline.ts";

export interface Assumptions extends LostShares {
  overhead: Overhead;
  /** The share of a context's growth just after a logged compaction that only that compaction caused. */
  rereadShare: number;
  /** The tokens of a ping's answer. */
  pingOutput: number;
}

interface LostShares {
  /** The share of a context that an unexpired cache still loses in a pause of over five minutes. */
  lostShare: number;
  /** The share that is lost in a shorter wait inside a turn. `lostBetweenTurns` is the same between two turns. */
  lostInTurn: number;
  lostBetweenTurns: number;
  /** Whether pings, by cutting a long pause into short waits, avoid the long pause's loss. The low case assumes not. */
  doPingsSpareLoss: boolean;
}

/**
 * The tokens that unexpired caches held for a conversation, and those that the next steps did not find, at input
 * prices.
 */
interface Losses {
  pauses: number;
  held: number;
  lost: number;
}

/** A `long` pause is of over five minutes. The others are in a turn or between two, and `short` ones last a minute or more. */
const PAUSE_KINDS = ["inTurn", "betweenTurns", "short", "long"] as const;
type LossTable = Record<(typeof PAUSE_KINDS)[number], Losses>;

/**
 * In public logs with an hour's cache, requests after a pause of 5 to 60 minutes still missed up to 12% of their
 * context for no reason that the log shows.
 */
const USUAL_LOSS: EstimateRange = { low: 0.15, expected: 0.05, high: 0 };
/** The usual loss weighs as much as this many of the user's own pauses. For a shorter wait, the usual loss is zero. */
const USUAL_LOSS_PAUSES = 10;
const SHORT_PAUSE_MILLISECONDS = 60_000;
const PING_OUTPUT: EstimateRange = { low: 400, expected: PING_TOKENS.output, high: 10 };

const fitted = new WeakMap<Ledger, Partial<Record<Scenario, Assumptions>>>();
const lossesByThread = new WeakMap<ReplayTimeline, LossTable>();

export function fitAssumptions(history: Ledger, scenario: Scenario): Assumptions {
  const known = fitted.getOrInsert(history, {});
  known[scenario] ??= {
    overhead: estimateOverhead(history, scenario),
    rereadShare: estimateRereadShare(history),
    ...estimateLosses(sumHistory(history), scenario),
    pingOutput: PING_OUTPUT[scenario],
  };
  return known[scenario];
}

/**
 * Fits the expected assumptions for each conversation on all the others. A check of the model that used a
 * conversation's own losses could not fail.
 */
export function fitWithoutEach(history: Ledger): (conversation: Conversation) => Assumptions {
  const [all, known] = [sumHistory(history), new Set(history)];
  return memoized((conversation) => {
    const others = structuredClone(all);
    if (known.has(conversation)) addConversation(others, conversation, -1);
    return { ...fitAssumptions(history, "expected"), ...estimateLosses(others, "expected") };
  });
}

/**
 * Estimates the losses. Long pauses through which the cache should have lasted show their loss directly. A user who has
 * always had the short lifetime has only shorter pauses, which can raise that figure but never lower it.
 */
function estimateLosses(losses: LossTable, scenario: Scenario): LostShares {
  const findShare = ({ pauses, held, lost }: Losses): number => (pauses > 0 && held > 0 ? lost / held : 0);
  const blend = (own: Losses, usual: number): number =>
    (own.pauses * findShare(own) + USUAL_LOSS_PAUSES * usual) / (own.pauses + USUAL_LOSS_PAUSES);
  const usual = Math.max(USUAL_LOSS[scenario], blend(losses.short, USUAL_LOSS[scenario]));
  return {
    lostShare: blend(losses.long, usual),
    lostInTurn: blend(losses.inTurn, 0),
    lostBetweenTurns: blend(losses.betweenTurns, 0),
    doPingsSpareLoss: scenario !== "low",
  };
}

function sumHistory(history: Ledger): LossTable {
  const total = createTable();
  for (const conversation of history) addConversation(total, conversation, 1);
  return total;
}

function addConversation(total: LossTable, { threads, prices }: Conversation, sign: 1 | -1): void {
  for (const thread of threads) {
    const own = lossesByThread.getOrInsertComputed(findTimeline(thread, prices), sumLosses);
    for (const kind of PAUSE_KINDS)
      addLoss(total[kind], sign * own[kind].pauses, sign * own[kind].held, sign * own[kind].lost);
  }
}

function createTable(): LossTable {
  const none = (): Losses => ({ pauses: 0, held: 0, lost: 0 });
  return { inTurn: none(), betweenTurns: none(), short: none(), long: none() };
}

function sumLosses({ rows, hasCache }: ReplayTimeline): LossTable {
  const losses = createTable();
  for (let index = 1; hasCache && index < rows.length; index++) {
    const { flags, start, touched, cached, shared, read, tariff } = rows[index] as ReplayRow;
    const previous = rows[index - 1] as ReplayRow;
    if (flags & (OPENS | SWITCHED) || start > touched + measureLifetime(previous.lifetime)) continue;
    const pause = start - previous.start;
    const held = Math.max(0, cached - shared) * tariff.rates.input;
    const lost = Math.min(held, Math.max(0, cached - read) * tariff.rates.input);
    const quick = previous.flags & IN_TURN ? losses.inTurn : losses.betweenTurns;
    addLoss(pause > FIVE_MINUTES ? losses.long : quick, 1, held, lost);
    if (pause >= SHORT_PAUSE_MILLISECONDS && pause <= FIVE_MINUTES) addLoss(losses.short, 1, held, lost);
  }
  return losses;
}

function addLoss(losses: Losses, pauses: number, held: number, lost: number): void {
  losses.pauses += pauses;
  losses.held += held;
  losses.lost += lost;
}

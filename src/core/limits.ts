/** A subscription's limits, as a client reports them. Times are in milliseconds since 1970. */

/** What a client said, at one time, about one limit. */
export interface LimitReading {
  time: number;
  /** The length of the limit's window. Absent where a refusal does not say which limit it is. */
  minutes?: number;
  resetsAt?: number;
  /** From 0 to 100. Absent where the client gave none. */
  usedPercent?: number;
  /** The provider refused a request because the limit was reached. */
  isRefusal?: boolean;
  /** Names a limit that does not count all use, such as `opus` for one model's, or `spend` for paid extra use. */
  scope?: string;
  /** The provider's name for the subscription, such as `pro`. Requests under another plan never count in this window. */
  plan?: string;
}

/** A reading, and where it was taken. */
export interface PlacedReading extends LimitReading {
  client: string;
  /** The profile's folder, as in `Conversation`. It defaults to the conversation's `home`. */
  home?: string;
  /** The hash of the client's session id. */
  conversation?: string;
}

export const [FIVE_HOURS, ONE_WEEK] = [300, 10_080];

/** Before this share of a window has passed, a few requests say little about its pace. */
const LEAST_ELAPSED_SHARE = 0.05;
/** Once this percentage is used, the pace is projected however early in the window that is. */
const TELLING_PERCENT = 25;
/**
 * A warning waits until this percentage is used. Work comes in bursts, so most windows that start fast never run out.
 */
const WARNING_PERCENT = 50;
/** No warning is given if a window would run out less than this share of its length early, as it may well not. */
const LEAST_SHORTFALL_SHARE = 0.05;

/** Undefined for anything but a number from 0 to 100. Clients have been known to put a time or a count in its place. */
export function asPercent(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 && value <= 100 ? value : undefined;
}

/**
 * Projects when a window runs out if its average pace up to `time` goes on. The result can be after the reset, or
 * Infinity for never. It is undefined if the reading has no percentage, or is too early to tell.
 */
export function projectExhaustion({ time, minutes, resetsAt, usedPercent }: LimitReading): number | undefined {
  if (minutes === undefined || resetsAt === undefined || usedPercent === undefined) return undefined;
  const length = minutes * 60_000;
  const elapsed = Math.max(0, time - (resetsAt - length));
  if (elapsed < LEAST_ELAPSED_SHARE * length && usedPercent < TELLING_PERCENT) return undefined;
  return usedPercent > 0 ? time + (elapsed * (100 - usedPercent)) / usedPercent : Infinity;
}

/** Returns when a window will run out, if enough of it is used and that time is early enough to warn of. */
export function findEarlyEnd(reading: LimitReading): number | undefined {
  const { minutes = 0, resetsAt = 0, usedPercent = 0 } = reading;
  const end = usedPercent >= WARNING_PERCENT && usedPercent < 100 ? projectExhaustion(reading) : undefined;
  return end && resetsAt - end >= LEAST_SHORTFALL_SHARE * minutes * 60_000 ? end : undefined;
}

/** Returns a name such as `5-hour`, `weekly` or `weekly opus`, to go before "limit" or "window". */
export function nameLimit({ minutes, scope }: Pick<LimitReading, "minutes" | "scope">): string {
  return [minutes && nameLength(minutes), scope].filter(Boolean).join(" ") || "usage";
}

function nameLength(minutes: number): string {
  if (minutes === ONE_WEEK) return "weekly";
  if (minutes % 1440 === 0) return `${minutes / 1440}-day`;
  return minutes % 60 === 0 ? `${minutes / 60}-hour` : `${minutes}-minute`;
}

/** Requests that were refused at a subscription's limit. Newer versions log which limit it was. Older ones only say it in words. */
import { FIVE_HOURS, type LimitReading, ONE_WEEK } from "../../../core/limits.ts";
import { attempt } from "../../../lib/errors.ts";
import { asCount, asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { decodeText, parseTime } from "../../shared/logs/texts.ts";
import { parseLimit } from "../limits.ts";

/**
 * Matches a refusal at a subscription's limit, but not a rate limit, a full context or a model that needs paid credits.
 */
const REFUSAL =
  /^(?:you['’]ve (?:hit|reached) your [^.·∙]*limit|you['’]re out of (?:extra usage|usage credits)|(?:(?:claude|ai|usage|5-hour|session|weekly|opus|sonnet) )*limit reached)/i;
const RESET =
  /reset(?:s| at) (?:(?<month>[a-z]{3})[a-z]* (?<day>\d\d?)(?:, \d{4})?(?:,| at)? |(?<weekday>[a-z]{3})[a-z]*,? )?(?<hour>\d\d?)(?::(?<minute>\d\d))?\s?(?<half>[ap])m(?: \((?<zone>[^)]+)\))?/i;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const WEEKDAYS = "mon tue wed thu fri sat sun".split(" ");
/** A reset is shown without its seconds, and a window's end can be rounded up. */
const SLACK_MINUTES = 10;

/** Reads a refusal from a row that the client wrote in place of an answer. Returns undefined for any other error. */
export function readRefusal(row: Fields): LimitReading | undefined {
  const time = parseTime(row.timestamp);
  const words = decodeText(dig(asList(dig(row, "message", "content"))[0], "text")) ?? "";
  const quota = asFields(row.quotaLimits);
  const opening = REFUSAL.exec(words)?.[0];
  if (Number.isNaN(time) || !(opening || quota.status === "rejected")) return undefined;
  // The earliest versions put the reset after a bar, in seconds since 1970.
  const seconds = asCount(quota.resetsAt) || Number(/\|(\d{10})$/.exec(words)?.[1]);
  const resetsAt = seconds ? 1000 * seconds : parseReset(words, time);
  const limit = parseLimit(asText(quota.rateLimitType) ?? opening ?? "");
  if (limit.minutes === undefined && resetsAt !== undefined && !limit.scope)
    limit.minutes = resetsAt - time <= (FIVE_HOURS + SLACK_MINUTES) * 60_000 ? FIVE_HOURS : ONE_WEEK;
  return { time, ...limit, resetsAt, isRefusal: true };
}

/** The first time after the refusal that fits words such as `resets Feb 20, 5:30pm (Asia/Calcutta)`. */
function parseReset(words: string, time: number): number | undefined {
  const { month, day, weekday, hour, minute, half, zone } = RESET.exec(words)?.groups ?? {};
  const now = attempt(() =>
    Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone ?? Temporal.Now.timeZoneId()),
  );
  if (!hour || !now) return undefined;
  const clock = { hour: (Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0), minute: Number(minute ?? 0) };
  for (let days = 0; days <= 7; days++) {
    const reset = now.add({ days }).withPlainTime(clock);
    const isDay = month
      ? MONTHS[reset.month - 1] === month.toLowerCase() && reset.day === Number(day)
      : !weekday || WEEKDAYS[reset.dayOfWeek - 1] === weekday.toLowerCase();
    if (isDay && reset.epochMilliseconds > time - 60_000) return Math.max(reset.epochMilliseconds, time + 1);
  }
  return undefined;
}

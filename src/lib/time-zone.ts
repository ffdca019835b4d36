/** The user's time zone. The runtime knows zones by name, but ignores a `TZ` that spells out its own offsets and rules. */

/** The milliseconds by which a zone's clocks are ahead of UTC at a time. */
export type TimeZone = (time: number) => number;

const [HOUR, DAY] = [3_600_000, 86_400_000];

const NAME = "(?:[a-z]{3,}|<[a-z\\d+-]{3,}>)";
const CLOCK = "[+-]?\\d{1,3}(?::\\d\\d?){0,2}";
const CHANGE = `,(J?\\d{1,3}|M\\d\\d?\\.[1-5]\\.[0-6])(?:/(${CLOCK}))?`;
/** The POSIX form, such as `JST-9` or `CET-1CEST,M3.5.0,M10.5.0/3`. */
const POSIX_ZONE = new RegExp(`^:?${NAME}(${CLOCK})(?:(${NAME})(${CLOCK})?(?:${CHANGE}${CHANGE})?)?$`, "i");

/** The zone that a value of `TZ` stands for. An empty value is UTC, as it is to the C library. */
export function parseTimeZone(variable: string | undefined): TimeZone {
  const match = POSIX_ZONE.exec(variable === "" ? "UTC0" : (variable ?? ""));
  if (!match) return askRuntime();
  // Without dates of its own, daylight time follows those of the United States.
  const [
    ,
    behind = "",
    daylightName,
    daylightBehind,
    start = "M3.2.0",
    startClock = "2",
    end = "M11.1.0",
    endClock = "2",
  ] = match;
  const standard = -parseClock(behind);
  if (!daylightName) return () => standard;
  const daylight = daylightBehind ? -parseClock(daylightBehind) : standard + HOUR;

  const changes = new Map<number, [number, number]>();
  const findChanges = (year: number): [number, number] => [
    findDate(start, year) + parseClock(startClock) - standard,
    findDate(end, year) + parseClock(endClock) - daylight,
  ];
  return (time) => {
    const [from, to] = changes.getOrInsertComputed(new Date(time + standard).getUTCFullYear(), findChanges);
    // In the southern hemisphere, daylight time ends earlier in the year than it starts.
    const isDaylight = from < to ? time >= from && time < to : time >= from || time < to;
    return isDaylight ? daylight : standard;
  };
}

/**
 * Returns the runtime's time zone. The last offset is cached, since clocks change only on a quarter hour and times come
 * in runs.
 */
function askRuntime(): TimeZone {
  let [quarter, offset] = [Number.NaN, 0];
  return (time) => {
    const asked = Math.floor(time / (HOUR / 4));
    if (asked !== quarter) [quarter, offset] = [asked, -new Date(time).getTimezoneOffset() * 60_000];
    return offset;
  };
}

/** The milliseconds in `[+-]hours[:minutes[:seconds]]`. */
function parseClock(clock: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = clock.split(":").map((part) => Math.abs(Number(part)));
  return (clock.startsWith("-") ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

/**
 * Midnight UTC on the date that a rule names. `Mm.w.d` is weekday d of week w in month m, where week 5 is the last.
 * `Jn` counts days from 1 and skips February 29. A plain number counts every day, from 0.
 */
function findDate(rule: string, year: number): number {
  const [number = 0, week, weekday = 0] = (rule.match(/\d+/g) ?? []).map(Number);
  if (week === undefined) {
    if (/^\d/.test(rule)) return Date.UTC(year, 0, number + 1);
    return number < 60 ? Date.UTC(year, 0, number) : Date.UTC(year, 2, number - 59);
  }
  const first = Date.UTC(year, number - 1);
  const date = first + (((weekday - new Date(first).getUTCDay() + 7) % 7) + 7 * (week - 1)) * DAY;
  return date < Date.UTC(year, number) ? date : date - 7 * DAY;
}

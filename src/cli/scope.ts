/** The flags that `report` and `forecast` share. */

import type { ArgsDef } from "citty";
import type { LogScope } from "../ledger/read.ts";
import type { TimeLimits } from "../ledger/threads.ts";
import { usageError } from "../lib/errors.ts";
import { addDays, dayOf, findFirstOfLastDays, findLocalTime, minuteOf } from "../lib/local-time.ts";
import { FLAGS } from "./command.ts";
import { messages } from "./output.ts";

export const SCOPE_FLAGS = {
  "all-projects": { type: "boolean", description: "Every repository on this machine, not only this one" },
  since: {
    type: "string",
    valueHint: "date",
    description: "From 2026-12-01 or 2026-12-01T14:00 on, or the last 30d or 5h",
  },
  "no-history": { type: "boolean", description: "Count only the logs that still exist, and keep nothing" },
  html: { type: "string", valueHint: "file", description: "Write a self-contained page" },
  config: FLAGS.config,
  json: FLAGS.json,
} as const satisfies ArgsDef;

interface ScopeArgs {
  "all-projects"?: boolean;
  since?: string;
  history?: boolean;
  /** Only `report` has this flag. */
  until?: string;
}

/** One end of a period. */
interface Limit {
  time: number;
  words: string;
}

const MINUTE_MILLISECONDS = 60_000;

export function parseScope(args: ScopeArgs, root: string): LogScope & TimeLimits & { words: string } {
  const [first, last] = [parseLimit("since", args.since), parseLimit("until", args.until)];
  if (first && last && last.time <= first.time) {
    throw usageError(
      `--until ${last.words} is ${last.words === first.words ? "the same as" : "before"} --since ${first.words}`,
    );
  }
  const all = args["all-projects"];
  const words = [all ? "all projects" : root, first && `since ${first.words}`, last && `until ${last.words}`];
  return {
    root: all ? undefined : root,
    since: first?.time,
    until: last?.time || undefined,
    words: words.filter(Boolean).join(", "),
    history: { off: args.history === false, warn: (text) => messages.warn(text) },
  };
}

/** Parses one end of a period. A form such as 01/02/2026 could mean two different days, so it is refused. */
function parseLimit(flag: "since" | "until", given: string | undefined): Limit | undefined {
  if (given === undefined) return undefined;
  const limit = parseHours(given) ?? parseClock(given) ?? parseDay(flag, given);
  if (limit) return limit;
  throw usageError(
    `--${flag} must be a day such as 2026-12-01, a time such as 2026-12-01T14:00, or days or hours back such as 30d or 5h, not ${given}`,
  );
}

/**
 * Parses a number of hours ago. The time is rounded down to the minute, so that it matches the period that is shown.
 */
function parseHours(given: string): Limit | undefined {
  const hours = given.match(/^(\d{1,5})h$/i)?.[1];
  if (!hours) return undefined;
  const time = (Math.floor(Date.now() / MINUTE_MILLISECONDS) - 60 * Number(hours)) * MINUTE_MILLISECONDS;
  return { time, words: minuteOf(time) };
}

function parseClock(given: string): Limit | undefined {
  const [, day, clock] = given.match(/^(\d{4}-\d\d-\d\d)[T ]?((?:[01]\d|2[0-3]):[0-5]\d)$/i) ?? [];
  return day && isRealDay(day) ? { time: findLocalTime(day, clock), words: `${day} ${clock}` } : undefined;
}

/** The day of `--until` is included. */
function parseDay(flag: "since" | "until", given: string): Limit | undefined {
  const back = given.match(/^(\d{1,4})d$/i)?.[1];
  // Today is one of the days of `--since 7d`, and `--until 7d` ends on the day before those.
  const days = flag === "since" ? Math.max(1, Number(back)) : Number(back) + 1;
  const day = back ? findFirstOfLastDays(days) : given.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  return isRealDay(day) ? { time: findLocalTime(flag === "since" ? day : addDays(day, 1)), words: day } : undefined;
}

function isRealDay(day: string): boolean {
  const time = findLocalTime(day);
  return !Number.isNaN(time) && dayOf(time) === day;
}

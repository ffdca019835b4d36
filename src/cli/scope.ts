/** The flags that `report` and `forecast` share. */
import type { ArgsDef } from "citty";
import type { LogScope } from "../ledger/read.ts";
import { dayOf } from "../ledger/spend.ts";
import { usageError } from "../lib/errors.ts";
import { FLAGS } from "./command.ts";
import { messages } from "./output.ts";

export const SCOPE_FLAGS = {
  "all-projects": { type: "boolean", description: "Every repository on this machine, not only this one" },
  since: { type: "string", valueHint: "date", description: "From this day on, as 2026-12-01, or days back, as 30d" },
  "no-history": { type: "boolean", description: "Count only the logs that still exist, and keep nothing" },
  html: { type: "string", valueHint: "file", description: "Write a self-contained page" },
  config: FLAGS.config,
  json: FLAGS.json,
} as const satisfies ArgsDef;

interface ScopeArgs {
  "all-projects"?: boolean;
  since?: string;
  history?: boolean;
}

export function scopeOf(args: ScopeArgs, root: string): LogScope & { words: string } {
  const since = args.since === undefined ? undefined : startOf(args.since);
  const all = args["all-projects"];
  const words = `${all ? "all projects" : root}${since === undefined ? "" : `, since ${dayOf(since)}`}`;
  return {
    root: all ? undefined : root,
    since,
    words,
    history: { off: args.history === false, warn: (text) => messages.warn(text) },
  };
}

/** Local midnight. A form such as 01/02/2026 could mean two days, so it is refused. */
function startOf(date: string): number {
  const back = date.match(/^(\d{1,4})d$/i)?.[1];
  const day = back ? dayOf(Date.now() - Number(back) * 86_400_000) : date.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  const time = Date.parse(`${day}T00:00`);
  if (Number.isNaN(time) || dayOf(time) !== day) {
    throw usageError(`--since must be a day such as 2026-12-01, or days back such as 30d, not ${date}`);
  }
  return time;
}

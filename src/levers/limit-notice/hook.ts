import { join } from "node:path";
import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { findEarlyEnd, type LimitReading } from "../../core/limits.ts";
import { attempt } from "../../lib/errors.ts";
import { appendToJournal, readJournal } from "../../lib/journal.ts";
import { captureLimits, checkReading, nameWindow, type WindowReading } from "../../store/limit-readings.ts";
import type { LimitNoticeConfig } from "./config.ts";

type Context = HookContext<LimitNoticeConfig>;

/** The mod reports the limits as they change. Without a mod, the prompt hook reads them from the client's log. */
export async function watchLimits(context: Context): Promise<Effect | undefined> {
  const { event, client, env } = context;
  if (event.kind !== "limits") return tellOnce(context, (await client.hooks.findLimits?.(event.transcript)) ?? []);
  captureLimits(event.state, client, event.conversation, env);
  return event.interactive ? tellOnce(context, event.state.limits) : undefined;
}

/** Warns once of each window that will run out early, starting with the one that runs out first. */
async function tellOnce(context: Context, limits: Omit<LimitReading, "time">[]): Promise<Effect | undefined> {
  const { client, env, project } = context;
  const { stateDir, config } = project;
  if (!stateDir || config.limit_notice === "off") return undefined;
  const findNotes = (reading: WindowReading): string => join(stateDir, `${nameWindow(reading)}.told`);
  // A reset can drift by seconds, and so into the next minute.
  const isTold = (reading: WindowReading): boolean =>
    [-60_000, 0, 60_000].some(
      (drift) => readJournal(findNotes({ ...reading, resetsAt: reading.resetsAt + drift })).length > 0,
    );
  const [first] = limits
    .flatMap((limit) => {
      const reading = checkReading({ ...limit, time: Date.now(), client: client.id, home: client.home(env) });
      const end = reading && findEarlyEnd(reading);
      return end && !isTold(reading) ? { reading, end } : [];
    })
    .sort((a, b) => a.end - b.end);
  if (!first) return undefined;

  // The wording is loaded on demand, since the notice is rare and needs prices and the history.
  const toUser = (await import("./words.ts")).wordLimitNotice(context, first.reading, first.end);
  // Parallel conversations get the same reading, and only the first to record the notice shows it.
  const isFirst = attempt(() => appendToJournal(findNotes(first.reading), { told: true }))?.length === 1;
  return isFirst ? { kind: "tell", toUser } : undefined;
}

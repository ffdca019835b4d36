/**
 * The percentages that a client gives to our mod and status line and does not log. Nothing else can restore them, so
 * they are kept beside the history in files that never expire: one journal for each window of each limit of a profile.
 */
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../core/client.ts";
import { type ConversationState, LIFETIME_MILLISECONDS } from "../core/conversation-state.ts";
import { asPercent, type PlacedReading } from "../core/limits.ts";
import { attempt } from "../lib/errors.ts";
import { expandHome, shortenHome } from "../lib/home.ts";
import { noteInJournal, readJournal } from "../lib/journal.ts";
import { memoized } from "../lib/memoize.ts";
import { shortHash } from "../lib/text.ts";
import { userFolder } from "../lib/user-folders.ts";
import { asCount, asText, type Env } from "../lib/values.ts";

/** A reading whose window, reset and percentage are all known. */
export type WindowReading = PlacedReading & { minutes: number; resetsAt: number; usedPercent: number };

/** A journal's name starts with its window's reset, in minutes since 1970. */
const JOURNAL_NAME = /^(\d+)-[0-9a-f]{16}\.jsonl$/;
/**
 * A long answer reports the percentage from when it started, which parallel conversations can have passed by this much.
 */
const LAG_POINTS = 5;
/** This machine's clock can differ from the provider's, and a reset can be rounded up to the hour. */
const SLACK_MILLISECONDS = 2 * 3_600_000;

export function findReadingsFolder(env: Env): string {
  return join(userFolder("data", env), "limits");
}

/** Keeps those of a conversation's limits that have changed. */
export function captureLimits(
  { limits, cache }: ConversationState,
  client: Client & { home?: (env: Env) => string },
  conversation: string | undefined,
  env: Env,
): void {
  const home = client.home && shortenHome(client.home(env), env);
  const askedAt = cache?.expiresAt ? cache.expiresAt - LIFETIME_MILLISECONDS[cache.lifetime] : 0;
  const folder = findReadingsFolder(env);
  for (const limit of limits) {
    const reading = checkReading({ ...limit, time: Date.now(), client: client.id, home, conversation });
    if (!reading) continue;
    const path = join(folder, `${nameWindow(reading)}.jsonl`);
    if (!isNews(reading, readJournal<WindowReading>(path), askedAt)) continue;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    noteInJournal(path, reading);
  }
}

/** The readings of the windows that end after `since`, in no particular order. */
export function listCapturedReadings(env: Env, since = 0): WindowReading[] {
  // A client that is started from a desktop may lack the shell's variable, and then writes to the usual folder.
  const folders = new Set([env, { ...env, XDG_DATA_HOME: undefined }].map(findReadingsFolder));
  const expand = memoized((home: string) => expandHome(home, env));
  const readings: WindowReading[] = [];
  for (const folder of folders) {
    for (const name of attempt(() => readdirSync(folder)) ?? []) {
      if (!(Number(JOURNAL_NAME.exec(name)?.[1]) * 60_000 > since)) continue;
      for (const entry of readJournal<PlacedReading>(join(folder, name))) {
        const reading = checkReading(entry);
        if (!reading) continue;
        reading.home &&= expand(reading.home);
        readings.push(reading);
      }
    }
  }
  return readings;
}

/** Names a reading's window. Two accounts of a profile have different resets, and so different names. */
export function nameWindow({ client, home, minutes, scope, resetsAt }: WindowReading): string {
  return `${Math.round(resetsAt / 60_000)}-${shortHash(JSON.stringify([client, home, minutes, scope]))}`;
}

/**
 * Copies only a reading's own fields. Returns undefined unless it has a percentage, and its time is inside its window.
 */
export function checkReading(given: PlacedReading): WindowReading | undefined {
  const [time, minutes, resetsAt] = [asCount(given.time), asCount(given.minutes), asCount(given.resetsAt)];
  const [client, home] = [asText(given.client), asText(given.home)];
  const [conversation, scope] = [asText(given.conversation), asText(given.scope)];
  const share = asPercent(given.usedPercent);
  if (!client || !time || !minutes || !resetsAt || share === undefined) return undefined;
  if (resetsAt <= time || resetsAt > time + minutes * 60_000 + SLACK_MILLISECONDS) return undefined;
  // The percentage is rounded, since the mod and the status line report the same one with different precision.
  return { client, home, conversation, minutes, scope, resetsAt, usedPercent: Math.round(share * 10) / 10, time };
}

/**
 * Whether a reading is new. An idle conversation repeats what it was last told, so a percentage counts only if it is a
 * new high, or came with a request that was sent after the latest reading. A conversation's first reading always
 * counts, as it shows which window the conversation is in.
 */
function isNews({ usedPercent, conversation }: WindowReading, earlier: WindowReading[], askedAt: number): boolean {
  const latest = earlier.at(-1);
  if (!latest || earlier.every((one) => one.usedPercent < usedPercent)) return true;
  if (askedAt <= latest.time) return false;
  const rise = usedPercent - latest.usedPercent;
  return rise === 0 ? earlier.every((one) => one.conversation !== conversation) : rise > 0 || rise < -LAG_POINTS;
}

import { join } from "node:path";
import { LIFETIME_MILLISECONDS } from "../../core/conversation-state.ts";
import { cachingOf } from "../../core/cost.ts";
import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { promptSize } from "../../core/prices.ts";
import { attempt } from "../../lib/errors.ts";
import { appendToJournal, readJournal } from "../../lib/journal.ts";
import { findLastRequest, findLastStart, isCompactedSince, readFirstSize } from "../../store/last-request.ts";
import type { ColdNoticeConfig } from "./config.ts";

/** A journal entry: when the cache expires, or the time of the request whose expiry the user has been told of. */
interface CacheNote {
  expiresAt?: number;
  told?: number;
}

const LARGE_TOKENS = 100_000;
/** A transcript does not show the client's side requests, which can keep the cache a few minutes longer. */
const DOUBT_MILLISECONDS = 4 * 60_000;

/** Warns of a cold cache. The mod warns as it expires, before the user types. Otherwise the next prompt's hook does. */
export async function noticeColdCache(context: HookContext<ColdNoticeConfig>): Promise<Effect[]> {
  const { event, project } = context;
  if (!project.stateDir || !event.conversation) return [];
  const notes = join(project.stateDir, `${event.conversation}.warm`);
  if (event.kind === "open") return [{ kind: "follow", events: ["idle"] }, ...(await tellOnce(context, notes))];
  if (event.kind !== "idle") return tellOnce(context, notes);

  const { contextTokens = 0, cache } = event.state;
  const expiresAt = cache?.expiresAt;
  if (contextTokens < LARGE_TOKENS || !expiresAt) return [];
  // The new expiry is stored for a later prompt or resume, since no transcript shows pings.
  if (event.after === "ping") attempt(() => appendToJournal<CacheNote>(notes, { expiresAt }));
  if (!event.interactive) return [];
  return expiresAt <= Date.now() ? tellOnce(context, notes, expiresAt) : [{ kind: "wake", at: expiresAt }];
}

async function tellOnce(
  context: HookContext<ColdNoticeConfig>,
  notes: string,
  knownExpiry?: number,
): Promise<Effect[]> {
  const { event, client, project } = context;
  const format = client.hooks.transcript;
  const last = format && findLastRequest(event, format);
  if (!format || !last || promptSize(last.tokens) < LARGE_TOKENS) return [];

  const earlier = readJournal<CacheNote>(notes);
  // A request that wrote nothing does not show its lifetime, and the longer one is assumed.
  const lifetime = cachingOf(last.tokens) === "5m" ? "5m" : "1h";
  const loggedExpiry =
    findLastStart(event, format, last) +
    (format.cacheMilliseconds ?? LIFETIME_MILLISECONDS[lifetime]) +
    DOUBT_MILLISECONDS;
  const expiry = knownExpiry ?? Math.max(loggedExpiry, ...earlier.map(({ expiresAt = 0 }) => expiresAt));
  const isTold = ({ told }: CacheNote): boolean => told === last.time;
  if (expiry > Date.now() || earlier.some(isTold) || isCompactedSince(event, format, last.time)) return [];

  const facts = {
    last,
    firstSize: readFirstSize(event, format),
    isCertain: knownExpiry !== undefined,
    isSent: event.kind === "prompt",
  };
  // The wording is loaded on demand, since the notice is rare and needs the replay engine.
  const { wordColdNotice: wordNotice } = await import("./words.ts");
  const toUser = wordNotice(facts, project.config.prices);
  // Two registrations of the hook can see one prompt, and only the first to record the notice shows it.
  const isFirst =
    toUser && attempt(() => appendToJournal<CacheNote>(notes, { told: last.time }))?.filter(isTold).length === 1;
  return isFirst ? [{ kind: "tell", toUser }] : [];
}

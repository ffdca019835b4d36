/** Finds the records that repeat one request, however the logs came to repeat it. */
import type { UsageRecord } from "../core/logs.ts";
import { promptSize } from "../core/prices.ts";
import { matchBackups } from "./backups.ts";
import { keepFullest, type Part } from "./part.ts";

/**
 * Maps each repeated record to the first record of its request, which is given the fullest figures of them all. The
 * first record is the one that is billed, so originals must come before their forks. Without `mayShareIds`, only
 * backups are searched.
 */
export function findOriginals(parts: Part[], mayShareIds: boolean): Map<UsageRecord, UsageRecord> {
  const originals = mayShareIds ? matchIds(parts) : new Map<UsageRecord, UsageRecord>();
  for (const [request, logged] of matchBackups(parts, (one) => originals.has(one)))
    originals.set(request, originals.get(logged) ?? logged);
  return originals;
}

function matchIds(parts: Part[]): Map<UsageRecord, UsageRecord> {
  const originals = new Map<UsageRecord, UsageRecord>();
  const firstByKey = new Map<string, UsageRecord>();
  const reused = findReusedAnswerIds(parts);
  // Logs with only workers' requests go last, so that an answer which they repeat is billed to the main thread.
  const rank = ({ requests }: Part): number => Number(requests.every(({ actor }) => actor === "worker"));
  for (const { facts, requests } of parts.toSorted((a, b) => rank(a) - rank(b))) {
    for (const request of requests) {
      const { id, answerId, tokens, time, actor } = request;
      const size = promptSize(tokens);
      const keys = answerId ? [id, `${answerId} ${size} at ${time}`] : [id];
      // A side question's log replays its conversation's answers as a worker's, under new request ids or none.
      const figures = reused.has(answerId) ? `${size} ${tokens.output}` : "";
      const inConversation = answerId && `${answerId} ${figures} in ${facts.conversation}`;
      const same = keys.map((key) => firstByKey.get(key)).find(Boolean);
      const replayed = inConversation && actor === "worker" ? firstByKey.get(inConversation) : undefined;
      const first = same ?? replayed ?? request;
      for (const key of keys) firstByKey.getOrInsert(key, first);
      if (inConversation && actor === "parent") firstByKey.getOrInsert(inConversation, first);
      if (first === request) continue;
      originals.set(request, first);
      if (first.id === id || promptSize(first.tokens) === size) keepFullest(first, request);
    }
  }
  return originals;
}

/**
 * Finds the answer ids that occur twice in one thread. A gateway can give every answer one id, which then identifies
 * nothing.
 */
function findReusedAnswerIds(parts: Part[]): Set<string | undefined> {
  const reused = new Set<string | undefined>();
  for (const { requests } of parts) {
    const seen = new Set<string>();
    for (const { answerId, thread } of requests) {
      const key = `${answerId} ${thread}`;
      if (seen.has(key)) reused.add(answerId);
      seen.add(key);
    }
  }
  return reused;
}

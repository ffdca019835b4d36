/** Joins the parts that log files give into conversations, in which each request is billed once. */
import type { Aside, Step, Thread } from "../core/ledger.ts";
import { listRequests } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import type { ListedConversation } from "./listing.ts";
import { keepFullest, type LogPart, type PartFacts, type RequestFigures, type SizedThread } from "./part.ts";

/** A part whose threads are loaded when they are needed. */
export interface DeferredPart {
  facts: PartFacts;
  /** What `hashRequestIds` gives for its threads. */
  idHashes: Int32Array;
  loadThreads(): SizedThread[];
}

/** For a request that several parts hold: the part that it is billed to, and the fullest figures that any has. */
interface Claim extends RequestFigures {
  owner: DeferredPart;
}

/**
 * A request that several parts hold belongs to the first of them, so originals must come before their forks. Requests
 * from before `since` are left out.
 */
export function listConversations(all: DeferredPart[], since: number | undefined): ListedConversation[] {
  const parts = all.filter(({ facts }) => facts.conversation !== undefined);
  const isInPeriod = ({ time }: UsageRecord): boolean => since === undefined || time >= since;
  const claimsByPart = settleClaims(parts, isInPeriod);
  const loadBilledThreads = (part: DeferredPart): Thread[] => {
    const claims = claimsByPart.get(part);
    const isBilled = (request: UsageRecord): boolean => {
      if (!isInPeriod(request)) return false;
      const claim = claims?.get(request.id);
      if (claim?.owner === part) keepFullest(request, claim);
      return !claim || claim.owner === part;
    };
    return part.loadThreads().flatMap((thread) => cutThread(thread, isBilled));
  };
  return Array.from(
    Map.groupBy(parts, ({ facts }) => facts.conversation as string),
    ([id, own]) => {
      const { client, cwd, place, setup } = (own[0] as DeferredPart).facts;
      const logsUsage = own.some(({ idHashes }) => idHashes.length > 0);
      return { id, client, cwd, ...place, setup, logsUsage, loadThreads: () => own.flatMap(loadBilledThreads) };
    },
  );
}

export function deferPart({ threads, ...facts }: LogPart): DeferredPart {
  return { facts, idHashes: hashRequestIds(threads), loadThreads: () => threads };
}

/** In the order of `listRequests`. The hashes show which requests may be in several parts, without loading any part. */
export function hashRequestIds(threads: SizedThread[]): Int32Array {
  return new Int32Array(listRequests({ threads }).map(({ id }) => Bun.hash.crc32(id)));
}

/** Each part that may share requests with another gets the claims, by request id. Only those parts are loaded. */
function settleClaims(
  parts: DeferredPart[],
  isInPeriod: (request: UsageRecord) => boolean,
): Map<DeferredPart, Map<string, Claim>> {
  const repeated = findRepeatedHashes(parts);
  const sharing = parts.filter(({ idHashes }) => idHashes.some((hash) => repeated.has(hash)));
  const claims = new Map<string, Claim>();
  for (const owner of sharing) {
    for (const [index, request] of listRequests({ threads: owner.loadThreads() }).entries()) {
      if (!repeated.has(owner.idHashes[index] as number) || !isInPeriod(request)) continue;
      keepFullest(claims.getOrInsert(request.id, { owner, tokens: request.tokens }), request);
    }
  }
  return new Map(sharing.map((part) => [part, claims]));
}

function findRepeatedHashes(parts: DeferredPart[]): Set<number> {
  const sorted = new Int32Array(Bun.concatArrayBuffers(parts.map(({ idHashes }) => idHashes))).sort();
  return new Set(sorted.filter((hash, index) => hash === sorted[index + 1]));
}

/** One thread for each unbroken run of steps that are billed here. There is nearly always one run, or none. */
function cutThread(logged: SizedThread, isBilled: (request: UsageRecord) => boolean): Thread[] {
  const all = logged.steps;
  const threads: Thread[] = [];
  let run: Step[] | undefined;
  for (const [index, step] of all.entries()) {
    if (!isBilled(step)) {
      run = undefined;
    } else if (run) {
      run.push(step);
    } else {
      run = [step];
      const start = all.findLastIndex(({ opening }, at) => opening && at <= index);
      threads.push({ actor: step.actor, steps: run, asides: [], earlier: all.slice(start, index) });
    }
  }
  const asides: Aside[] = logged.asides.filter(isBilled);
  const [last, [aside]] = [threads.at(-1), asides];
  if (last) last.asides = asides;
  else if (aside) threads.push({ actor: aside.actor, steps: [], asides, earlier: [], totalled: logged.totalled });
  return threads;
}

/** Joins parts into conversations, in which each request is billed once. No part is loaded until it is needed. */
import { type Aside, copyRequest, type Thread } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import type { PartSummary } from "./columns.ts";
import { keepFullest, type Part, type RequestFigures } from "./part.ts";
import { findOriginals } from "./repeats.ts";
import { buildThreads, cutThread } from "./threads.ts";
import { deductLostRequests, findRemainders } from "./unlogged.ts";

export interface ListedPart extends PartSummary {
  /** Loads a new copy of the part on each call. */
  load(): Part;
}

export interface AssembledConversation<Listed extends ListedPart> {
  parts: [Listed, ...Listed[]];
  /** An id that changes whenever the conversation's threads may have changed. */
  revision: string;
  loadThreads(): Thread[];
}

/** How a part must be adjusted, given the other parts of its family. */
interface Settlement {
  /** The ids of the part's requests that are billed in another part. */
  repeats: Set<string>;
  /** The fullest figures, by id, of the part's own requests that other records repeat. */
  fullest: Map<string, RequestFigures>;
  remainders: Aside[];
}

/** The parts that are linked by a conversation, a request or a series of running totals. They are settled together. */
interface Family {
  parts: ListedPart[];
  needsSettling: boolean;
  /** Two of its requests have the same hash. */
  mayRepeat: boolean;
  revision?: string;
  settlements?: Map<ListedPart, Settlement>;
}

/** Groups parts into conversations. A shared request belongs to the first part, so originals must come before forks. */
export function assembleConversations<Listed extends ListedPart>(parts: Listed[]): AssembledConversation<Listed>[] {
  const families = findFamilies(parts);
  return Array.from(Map.groupBy(parts, ({ facts }) => facts.conversation).values(), (own) => {
    const family = families.get(own[0] as Listed) as Family;
    family.revision ??= nameRevision(family.parts);
    const loadThreads = (): Thread[] => {
      const loaded = new Map<ListedPart, Part>();
      const load = (part: ListedPart): Part => loaded.getOrInsertComputed(part, part.load);
      if (family.needsSettling) family.settlements ??= settleFamily(family, family.parts.map(load));
      return own.flatMap((part) => buildBilledThreads(load(part), family.settlements?.get(part)));
    };
    return { parts: own as [Listed, ...Listed[]], revision: family.revision, loadThreads };
  });
}

/** The revision of the conversations that these parts, and no others, make up. */
export function nameRevision(parts: PartSummary[]): string {
  return Bun.hash(parts.map(({ checksum }) => checksum).join()).toString(36);
}

/** Whether a part must be settled with its family even if it shares no request. */
function dependsOnOthers({ facts }: PartSummary): boolean {
  return facts.series !== undefined || facts.isBackup === true || facts.sender !== undefined;
}

function findFamilies(parts: ListedPart[]): Map<ListedPart, Family> {
  const leaders = parts.map((_, index) => index);
  const findLeader = (index: number): number => {
    let leader = index;
    while (leaders[leader] !== leader) leader = leaders[leader] as number;
    leaders[index] = leader;
    return leader;
  };
  const repeated = findRepeatedHashes(parts);
  const firstHolders = new Map<string | number, number>();
  const shared = parts.map(({ hashes }) => (repeated.size > 0 ? hashes.filter((hash) => repeated.has(hash)) : []));
  for (const [index, { facts }] of parts.entries()) {
    for (const link of [
      facts.conversation,
      ...(facts.series ?? []).map((time) => `at ${time}`),
      ...(shared[index] ?? []),
    ]) {
      const [a, b] = [findLeader(firstHolders.getOrInsert(link, index)), findLeader(index)];
      leaders[Math.max(a, b)] = Math.min(a, b);
    }
  }
  const byLeader = new Map<number, Family>();
  return new Map(
    parts.map((part, index) => {
      const family = byLeader.getOrInsert(findLeader(index), { parts: [], needsSettling: false, mayRepeat: false });
      // A remainder can hold an earlier part's requests although the two have none in common.
      const mayHoldEarlier = part.facts.hasRemainders === true && family.parts.length > 0;
      family.parts.push(part);
      family.mayRepeat ||= shared[index]?.length !== 0;
      family.needsSettling ||= mayHoldEarlier || dependsOnOthers(part) || family.mayRepeat;
      return [part, family];
    }),
  );
}

function findRepeatedHashes(parts: PartSummary[]): Set<number> {
  const sorted = new Int32Array(Bun.concatArrayBuffers(parts.map(({ hashes }) => hashes))).sort();
  const repeated = new Set<number>();
  for (let index = 1; index < sorted.length; index++) {
    if (sorted[index] === sorted[index - 1]) repeated.add(sorted[index] as number);
  }
  return repeated;
}

/**
 * Works out each part's settlement. It holds only differences from the stored parts, so those need not stay in memory.
 */
function settleFamily({ parts: listed, mayRepeat }: Family, parts: Part[]): Map<ListedPart, Settlement> {
  const originals = findOriginals(parts, mayRepeat);
  const repeated = new Set(originals.values());
  const remainders = findRemainders(parts, (request: UsageRecord) => originals.get(request) ?? request);
  // Remainders that version 1 of the history worked out have a part of their own, and belong to the main thread.
  const moved = new Set<UsageRecord>();
  for (const { facts, requests } of parts.filter((part) => part.facts.settledTotals)) {
    const main = parts.findLast((part) => isMainPart(part) && part.facts.conversation === facts.conversation);
    for (const request of main ? requests : []) {
      if (!originals.has(request)) remainders.getOrInsert(main as Part, []).push(request);
      moved.add(request);
    }
  }
  for (const { part, logged, left } of deductLostRequests(parts, (request) => originals.has(request))) {
    for (const request of logged) moved.add(request);
    remainders.getOrInsert(part, []).push(...left);
  }
  return new Map(
    parts.map((part, index) => [
      listed[index] as ListedPart,
      {
        repeats: new Set(
          part.requests.flatMap((request) => (originals.has(request) || moved.has(request) ? request.id : [])),
        ),
        fullest: new Map(
          part.requests.flatMap((request) => (repeated.has(request) ? [[request.id, copyRequest(request)]] : [])),
        ),
        remainders: remainders.get(part) ?? [],
      },
    ]),
  );
}

function isMainPart({ requests }: Part): boolean {
  return requests.some(({ actor, purpose }) => actor === "parent" && !purpose);
}

function buildBilledThreads(part: Part, settlement: Settlement | undefined): Thread[] {
  if (!settlement) return buildThreads(part);
  const { repeats, fullest, remainders } = settlement;
  for (const request of fullest.size > 0 ? part.requests : []) keepFullest(request, fullest.get(request.id) ?? request);
  for (const remainder of remainders) {
    part.requests.push({ ...remainder });
    part.positions.push(part.entries.length);
  }
  const threads = buildThreads(part);
  return repeats.size > 0 ? threads.flatMap((thread) => cutThread(thread, ({ id }) => !repeats.has(id))) : threads;
}

/** The form in which a part is stored and passed between threads. A change here needs a migration of the history. */
import { copyRequest } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import type { Part, PartFacts } from "./part.ts";

/** A table's columns lie one after another. All numbers are little-endian. */
export interface Columns {
  /** 64-bit floats: the `FLOAT_COLUMNS` of the requests, with NaN for an absent value. */
  floats: Uint8Array;
  /** 32-bit integers: each request's traits and position, and then each entry's label and length. */
  integers: Uint8Array;
  /** `Symbols` as JSON. */
  symbols: string;
}

/** What a command knows of a part before it loads the columns. */
export interface PartSummary {
  facts: PartFacts;
  /**
   * Two hashes for each request. The first matches repeats within a conversation, and the second across conversations.
   */
  hashes: Int32Array;
  /** A checksum of the columns. */
  checksum: number;
}

export interface PackedPart extends PartSummary {
  columns: Columns;
}

/** The fields that many requests have in common. */
type Traits = Omit<UsageRecord, "id" | "answerId" | "time" | "sent" | "billedUsd" | "tokens">;

interface Symbols extends Pick<Part, "labels" | "notes" | "tokens" | "times"> {
  ids: string[];
  answerIds: string[];
  traits: Traits[];
}

const FLOAT_COLUMNS = ["time", "sent", "billedUsd", "input", "cacheWrite", "cacheWrite1h", "cacheRead", "output"];

export function packPart(part: Part): PackedPart {
  const { facts, requests, positions, entries, lengths, labels, notes, tokens, times } = part;
  const count = requests.length;
  const floats = new Float64Array(FLOAT_COLUMNS.length * count);
  const integers = new Int32Array(2 * count + 2 * entries.length);
  const hashes = new Int32Array(2 * count);
  const symbols: Symbols = { ids: [], answerIds: [], traits: [], labels, notes, tokens, times };
  const conversationHash = Bun.hash.crc32(facts.conversation);
  const traitIndexes = new Map<string, number>();
  for (let row = 0; row < count; row++) {
    const request = requests[row] as UsageRecord;
    const { input, cacheWrite, cacheWrite1h, cacheRead, output } = request.tokens;
    floats[row] = request.time;
    floats[count + row] = request.sent ?? Number.NaN;
    floats[2 * count + row] = request.billedUsd ?? Number.NaN;
    floats[3 * count + row] = input;
    floats[4 * count + row] = cacheWrite;
    floats[5 * count + row] = cacheWrite1h;
    floats[6 * count + row] = cacheRead;
    floats[7 * count + row] = output;
    // The conversation or the prompt's size tells apart most answers of a gateway that gives them all one id.
    const hash = Bun.hash.crc32(request.answerId ?? request.id);
    hashes[2 * row] = hash ^ conversationHash;
    hashes[2 * row + 1] = hash ^ (input + cacheWrite + cacheRead);
    symbols.ids.push(request.id);
    symbols.answerIds.push(request.answerId ?? "");
    if (row > 0 && hasSameTraits(request, requests[row - 1] as UsageRecord)) {
      integers[row] = integers[row - 1] as number;
      continue;
    }
    const traits = pickTraits(request);
    const index = traitIndexes.getOrInsert(JSON.stringify(traits), symbols.traits.length);
    if (index === symbols.traits.length) symbols.traits.push(traits);
    integers[row] = index;
  }
  integers.set(positions, count);
  integers.set(entries, 2 * count);
  integers.set(lengths, 2 * count + entries.length);
  const columns = {
    floats: new Uint8Array(floats.buffer),
    integers: new Uint8Array(integers.buffer),
    symbols: JSON.stringify(symbols),
  };
  return { facts, hashes, checksum: computeChecksum(columns), columns };
}

export function unpackPart(facts: PartFacts, columns: Columns): Part {
  const { ids, answerIds, traits, labels, notes, tokens, times }: Symbols = JSON.parse(columns.symbols);
  const floats = new Float64Array(columns.floats.buffer, columns.floats.byteOffset, columns.floats.length / 8);
  const integers = viewIntegers(columns.integers);
  const count = ids.length;
  const templates = traits.map((own) => copyRequest(own as UsageRecord));
  const requests: UsageRecord[] = [];
  for (let row = 0; row < count; row++) {
    const request = copyRequest(templates[integers[row] as number] as UsageRecord);
    const sent = floats[count + row] as number;
    const billedUsd = floats[2 * count + row] as number;
    request.id = ids[row] as string;
    request.answerId = answerIds[row] || undefined;
    request.time = floats[row] as number;
    request.sent = Number.isNaN(sent) ? undefined : sent;
    request.billedUsd = Number.isNaN(billedUsd) ? undefined : billedUsd;
    request.tokens = {
      input: floats[3 * count + row] as number,
      cacheWrite: floats[4 * count + row] as number,
      cacheWrite1h: floats[5 * count + row] as number,
      cacheRead: floats[6 * count + row] as number,
      output: floats[7 * count + row] as number,
    };
    requests.push(request);
  }
  const readColumn = (start: number, length: number): number[] => {
    const column: number[] = [];
    for (let row = 0; row < length; row++) column.push(integers[start + row] as number);
    return column;
  };
  const entryCount = integers.length / 2 - count;
  const [entries, lengths] = [readColumn(2 * count, entryCount), readColumn(2 * count + entryCount, entryCount)];
  return { facts, requests, positions: readColumn(count, count), entries, lengths, labels, notes, tokens, times };
}

export function computeChecksum({ floats, integers, symbols }: Columns): number {
  return Bun.hash.crc32(symbols, Bun.hash.crc32(integers, Bun.hash.crc32(floats)));
}

export function viewIntegers({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length / 4);
}

function pickTraits(request: UsageRecord): Traits {
  const { model, actor, agent, startedBy, thread, effort, purpose, requests, isRemainder, isEstimated } = request;
  const { terms, missReason, cacheTtl } = request;
  const traits = { model, actor, agent, startedBy, thread, effort, purpose, requests, isRemainder, isEstimated };
  return { ...traits, terms, missReason, cacheTtl } satisfies Record<keyof Traits, unknown>;
}

/** A quick test that suits most neighbouring requests. It can return false although the traits are the same. */
function hasSameTraits(a: UsageRecord, b: UsageRecord): boolean {
  const isPlain = (one: UsageRecord): boolean => !one.purpose && !one.missReason && !one.isEstimated && !one.requests;
  const isSameWorker =
    a.actor === b.actor && a.thread === b.thread && a.agent === b.agent && a.startedBy === b.startedBy;
  const isSameModel = a.model === b.model && a.effort === b.effort && a.cacheTtl === b.cacheTtl;
  return (
    isPlain(a) && isPlain(b) && isSameWorker && isSameModel && (a.terms === b.terms || Bun.deepEquals(a.terms, b.terms))
  );
}

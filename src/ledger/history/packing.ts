/**
 * The stored form of a log's threads: two runs of numbers, and one list of the other values, each of which is listed once.
 * It loads several times faster than JSON, and what it loads shares its strings. A change here needs a migration.
 */
import { edenGC } from "bun:jsc";
import type { ContextItem, Step } from "../../core/ledger.ts";
import type { UsageRecord } from "../../core/logs.ts";
import type { Fields } from "../../lib/values.ts";
import { type DeferredPart, hashRequestIds } from "../assemble.ts";
import type { SizedThread } from "../part.ts";

/** All numbers are little-endian. */
export interface PackedThreads {
  /** 32-bit integers, one for each request. */
  idHashes: Uint8Array;
  /** 32-bit integers: the lengths of lists and texts, and for a value that is no number, its index in `symbols`. */
  integers: Uint8Array;
  /** 64-bit floats: times and tokens. */
  floats: Uint8Array;
  /** A JSON array. */
  symbols: string;
}

const ABSENT = -1;
/** The runtime would let garbage grow to twice all that is held, the packed threads included, before it collects. */
const REQUESTS_BETWEEN_COLLECTIONS = 5000;
let uncollectedRequests = 0;

/** Any other fields of a request or an item are kept too, together as one symbol. */
const REQUEST_FIELDS = new Set(["id", "model", "actor", "effort", "time", "tokens", "added", "opening"]);
const ITEM_FIELDS = new Set(["cause", "part", "name", "characters", "tokens"]);

export function packThreads(threads: SizedThread[]): PackedThreads {
  const packer = new Packer();
  packer.writeThreads(threads);
  return {
    idHashes: new Uint8Array(hashRequestIds(threads).buffer),
    integers: new Uint8Array(new Int32Array(packer.integers).buffer),
    floats: new Uint8Array(new Float64Array(packer.floats).buffer),
    symbols: JSON.stringify(packer.symbols),
  };
}

export function deferUnpacking(packed: PackedThreads): Omit<DeferredPart, "facts"> {
  return { idHashes: viewAsIntegers(packed.idHashes), loadThreads: () => unpackThreads(packed) };
}

export function unpackThreads(packed: PackedThreads): SizedThread[] {
  if (uncollectedRequests > REQUESTS_BETWEEN_COLLECTIONS) {
    edenGC();
    uncollectedRequests = 0;
  }
  uncollectedRequests += packed.idHashes.length / 4;
  return new Unpacker(packed).readThreads();
}

function viewAsIntegers({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length / 4);
}

class Packer {
  readonly integers: number[] = [];
  readonly floats: number[] = [];
  readonly symbols: unknown[] = [];
  private readonly texts = new Map<string, number>();
  private readonly objects = new Map<string, number>();

  writeThreads(threads: SizedThread[]): void {
    this.integers.push(threads.length);
    for (const { steps, asides, totalled } of threads) {
      for (const requests of [steps, asides]) {
        this.integers.push(requests.length);
        for (const request of requests) this.writeRequest(request);
      }
      this.writeItems(totalled);
    }
  }

  private writeRequest(request: UsageRecord & Partial<Step>): void {
    const { id, model, actor, effort, time, tokens } = request;
    this.integers.push(this.symbols.push(id) - 1, this.addText(model), this.addText(actor), this.addText(effort));
    this.floats.push(time, tokens.input, tokens.cacheWrite, tokens.cacheWrite1h, tokens.cacheRead, tokens.output);
    this.writeItems(request.added);
    this.writeItems(request.opening);
    this.integers.push(this.addRest(request, REQUEST_FIELDS));
  }

  private writeItems(items: ContextItem[] | undefined): void {
    this.integers.push(items?.length ?? ABSENT);
    for (const item of items ?? []) {
      this.integers.push(this.addText(item.cause), this.addText(item.part), this.addText(item.name));
      this.integers.push(item.characters, this.addRest(item, ITEM_FIELDS));
      this.floats.push(item.tokens);
    }
  }

  private addText(text: string | undefined): number {
    return text === undefined ? ABSENT : this.addSymbol(this.texts, text, text);
  }

  private addRest(holder: object, packed: Set<string>): number {
    let rest: Fields | undefined;
    for (const key in holder) {
      const value = (holder as Fields)[key];
      if (value === undefined || packed.has(key)) continue;
      rest ??= {};
      rest[key] = value;
    }
    return rest ? this.addSymbol(this.objects, JSON.stringify(rest), rest) : ABSENT;
  }

  private addSymbol(indexes: Map<string, number>, key: string, symbol: unknown): number {
    const index = indexes.getOrInsert(key, this.symbols.length);
    if (index === this.symbols.length) this.symbols.push(symbol);
    return index;
  }
}

/** Each method reads its fields in the order in which they were packed. */
class Unpacker {
  private readonly integers: Int32Array;
  private readonly floats: Float64Array;
  private readonly symbols: unknown[];
  private nextInteger = 0;
  private nextFloat = 0;

  constructor({ integers, floats, symbols }: PackedThreads) {
    this.integers = viewAsIntegers(integers);
    this.floats = new Float64Array(floats.buffer, floats.byteOffset, floats.length / 8);
    this.symbols = JSON.parse(symbols);
  }

  readThreads(): SizedThread[] {
    const readRequests = (): Step[] => Array.from({ length: this.readInteger() }, () => this.readRequest());
    return Array.from({ length: this.readInteger() }, () => ({
      steps: readRequests(),
      asides: readRequests(),
      totalled: this.readItems(),
    }));
  }

  private readRequest(): Step {
    const request = {
      id: this.readSymbol(),
      model: this.readSymbol(),
      actor: this.readSymbol(),
      effort: this.readSymbol(),
      time: this.readFloat(),
      tokens: {
        input: this.readFloat(),
        cacheWrite: this.readFloat(),
        cacheWrite1h: this.readFloat(),
        cacheRead: this.readFloat(),
        output: this.readFloat(),
      },
      added: this.readItems(),
      opening: this.readItems(),
    };
    return this.addRest(request) as Step;
  }

  private readItems(): ContextItem[] | undefined {
    const length = this.readInteger();
    if (length === ABSENT) return undefined;
    const items = new Array<ContextItem>(length);
    for (let index = 0; index < length; index++) {
      items[index] = this.addRest({
        cause: this.readSymbol(),
        part: this.readSymbol(),
        name: this.readSymbol(),
        characters: this.readInteger(),
        tokens: this.readFloat(),
      }) as ContextItem;
    }
    return items;
  }

  private addRest(fields: object): object {
    const rest = this.readSymbol();
    return rest ? Object.assign(fields, rest) : fields;
  }

  private readSymbol(): unknown {
    const index = this.readInteger();
    return index === ABSENT ? undefined : this.symbols[index];
  }

  private readInteger(): number {
    return this.integers[this.nextInteger++] as number;
  }

  private readFloat(): number {
    return this.floats[this.nextFloat++] as number;
  }
}

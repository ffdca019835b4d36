/**
 * The stored form of a log's threads: one run of numbers, and one list of the other values, each of which is listed once.
 * It loads several times faster than JSON, and what it loads shares its strings. A change here needs a migration.
 */
import type { ContextItem, Step } from "../../core/ledger.ts";
import type { UsageRecord } from "../../core/logs.ts";
import type { Fields } from "../../lib/values.ts";
import type { SizedThread } from "../part.ts";

export interface PackedThreads {
  /** 64-bit floats, little-endian. A value that is no number is given by its index in `symbols`. */
  numbers: Uint8Array;
  /** A JSON array. */
  symbols: string;
}

const ABSENT = -1;

/** Any other fields of a request or an item are kept too, together as one symbol. */
const REQUEST_FIELDS = new Set(["id", "model", "actor", "effort", "time", "tokens", "added", "opening"]);
const ITEM_FIELDS = new Set(["cause", "part", "name", "characters", "tokens"]);

export function packThreads(threads: SizedThread[]): PackedThreads {
  const packer = new Packer();
  packer.writeThreads(threads);
  return { numbers: new Uint8Array(new Float64Array(packer.numbers).buffer), symbols: JSON.stringify(packer.symbols) };
}

export function unpackThreads(packed: PackedThreads): SizedThread[] {
  return new Unpacker(packed).readThreads();
}

class Packer {
  readonly numbers: number[] = [];
  readonly symbols: unknown[] = [];
  private readonly texts = new Map<string, number>();
  private readonly objects = new Map<string, number>();

  writeThreads(threads: SizedThread[]): void {
    this.numbers.push(threads.length);
    for (const { steps, asides, totalled } of threads) {
      for (const requests of [steps, asides]) {
        this.numbers.push(requests.length);
        for (const request of requests) this.writeRequest(request);
      }
      this.writeItems(totalled);
    }
  }

  private writeRequest(request: UsageRecord & Partial<Step>): void {
    const { id, model, actor, effort, time, tokens } = request;
    this.numbers.push(this.symbols.push(id) - 1, this.addText(model), this.addText(actor), this.addText(effort), time);
    this.numbers.push(tokens.input, tokens.cacheWrite, tokens.cacheWrite1h, tokens.cacheRead, tokens.output);
    this.writeItems(request.added);
    this.writeItems(request.opening);
    this.numbers.push(this.addRest(request, REQUEST_FIELDS));
  }

  private writeItems(items: ContextItem[] | undefined): void {
    this.numbers.push(items?.length ?? ABSENT);
    for (const item of items ?? []) {
      this.numbers.push(this.addText(item.cause), this.addText(item.part), this.addText(item.name));
      this.numbers.push(item.characters, item.tokens, this.addRest(item, ITEM_FIELDS));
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
  private readonly numbers: Float64Array;
  private readonly symbols: unknown[];
  private position = 0;

  constructor({ numbers, symbols }: PackedThreads) {
    this.numbers = new Float64Array(numbers.buffer, numbers.byteOffset, numbers.length / 8);
    this.symbols = JSON.parse(symbols);
  }

  readThreads(): SizedThread[] {
    const readRequests = (): Step[] => Array.from({ length: this.readNumber() }, () => this.readRequest());
    return Array.from({ length: this.readNumber() }, () => ({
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
      time: this.readNumber(),
      tokens: {
        input: this.readNumber(),
        cacheWrite: this.readNumber(),
        cacheWrite1h: this.readNumber(),
        cacheRead: this.readNumber(),
        output: this.readNumber(),
      },
      added: this.readItems(),
      opening: this.readItems(),
    };
    return this.addRest(request) as Step;
  }

  private readItems(): ContextItem[] | undefined {
    const length = this.readNumber() | 0;
    if (length === ABSENT) return undefined;
    const items = new Array<ContextItem>(length);
    for (let index = 0; index < length; index++) {
      items[index] = this.addRest({
        cause: this.readSymbol(),
        part: this.readSymbol(),
        name: this.readSymbol(),
        characters: this.readNumber(),
        tokens: this.readNumber(),
      }) as ContextItem;
    }
    return items;
  }

  private addRest(fields: object): object {
    const rest = this.readSymbol();
    return rest ? Object.assign(fields, rest) : fields;
  }

  private readSymbol(): unknown {
    const index = this.readNumber() | 0;
    return index === ABSENT ? undefined : this.symbols[index];
  }

  private readNumber(): number {
    return this.numbers[this.position++] as number;
  }
}

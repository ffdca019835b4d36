/**
 * The stored form of a log's threads: one run of numbers, and one list of the other values, each of which is listed once.
 * It loads several times faster than JSON, and what it loads shares its strings. A change here needs a migration.
 */
import type { ContextItem, Step } from "../../core/ledger.ts";
import type { UsageRecord } from "../../core/logs.ts";
import type { SizedThread } from "../part.ts";

export interface PackedThreads {
  /** 64-bit floats, little-endian. A value that is no number is given by its index in `symbols`. */
  numbers: Uint8Array;
  /** A JSON array. */
  symbols: string;
}

const ABSENT = -1;

/** Fields that are not named here are kept too, as one symbol for each request or item that has any. */
export function packThreads(threads: SizedThread[]): PackedThreads {
  const numbers: number[] = [];
  const symbols: string[] = [];
  const [texts, objects] = [new Map<string, number>(), new Map<string, number>()];
  const packText = (text: string | undefined): void => {
    if (text === undefined) numbers.push(ABSENT);
    else numbers.push(texts.getOrInsertComputed(text, () => symbols.push(JSON.stringify(text)) - 1));
  };
  const packRest = (rest: object): void => {
    const json = JSON.stringify(rest);
    numbers.push(json === "{}" ? ABSENT : objects.getOrInsertComputed(json, () => symbols.push(json) - 1));
  };
  const packList = <T>(list: T[] | undefined, pack: (member: T) => void): void => {
    numbers.push(list?.length ?? ABSENT);
    list?.forEach(pack);
  };
  const packItem = ({ cause, part, name, characters, tokens, ...rest }: ContextItem): void => {
    for (const text of [cause, part, name]) packText(text);
    numbers.push(characters, tokens);
    packRest(rest);
  };
  const packRequest = (request: UsageRecord & Partial<Step>): void => {
    const { id, model, actor, effort, time, tokens, added, opening, ...rest } = request;
    for (const text of [id, model, actor, effort]) packText(text);
    numbers.push(time, tokens.input, tokens.cacheWrite, tokens.cacheWrite1h, tokens.cacheRead, tokens.output);
    packList(added, packItem);
    packList(opening, packItem);
    packRest(rest);
  };
  packList(threads, ({ steps, asides, totalled }) => {
    packList(steps, packRequest);
    packList(asides, packRequest);
    packList(totalled, packItem);
  });
  return { numbers: new Uint8Array(new Float64Array(numbers).buffer), symbols: `[${symbols.join()}]` };
}

export function unpackThreads(packed: PackedThreads): SizedThread[] {
  return new Unpacker(packed).readThreads();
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

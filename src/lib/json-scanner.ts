/**
 * Reads chosen fields of a JSON object straight from its bytes. Other fields are stepped over, and a text can be measured
 * without being decoded. What it returns equals what `JSON.parse` gives for the same fields, and an object that is cut
 * short is refused. It does not check the syntax inside a value that it steps over.
 *
 * A log's rows are much alike. So each key remembers where it was last seen and which key followed it, and most members
 * are read by comparing their bytes with those of the last time.
 */
import { attempt } from "./errors.ts";
import {
  BROKEN,
  type Bytes,
  countSame,
  decodeString,
  equalsText,
  findClosingQuote,
  LongText,
  measureString,
} from "./json-bytes.ts";
import type { Fields } from "./values.ts";

export { LongText };

/**
 * The fields to read. `parse` gives a value as it is, and `measure` gives it with a `LongText` for each text in it.
 * A nested shape also applies to each member of a list, and measures a text that stands in place of an object.
 * The key `*` stands for every field that is not named.
 */
export interface Shape {
  [key: string]: Shape | "parse" | "measure" | Shortcut;
}

/**
 * A test that is called when its key is reached, with the fields read so far of its own object and of the row. If it
 * returns true the scan ends, and otherwise the value is skipped.
 */
export type Shortcut = (fields: Fields, row: Fields) => boolean;

/** Reads one object from a range of bytes, or gives undefined. Values that repeat are shared, so none may be changed. */
export type Scanner = (buffer: Buffer, from: number, to: number) => Fields | undefined;

/** What is known of the objects at one position in a row's structure. */
class ObjectLayout {
  /** The known keys, indexed by the lowest five bits of their length in bytes. */
  readonly keys: Key[][] = Array.from({ length: 32 }, () => []);
  /** A placeholder that comes before an object's first key. */
  readonly start = new Key("", undefined);

  /** Without a shape, every member is measured. */
  constructor(readonly shape: Shape | undefined) {}
}

class Key {
  /** The keys that recently followed this one, the latest first. */
  next: Key | undefined = undefined;
  other: Key | undefined = undefined;
  /**
   * The key's latest member: its `run`, its start in that run's buffer, its length up to the value and in all, and its
   * value.
   */
  run = 0;
  at = 0;
  head = 1;
  length = 0;
  value: unknown = undefined;
  readonly isWanted: boolean;
  readonly isParsed: boolean;
  readonly shortcut: Shortcut | undefined;
  private readonly shape: Shape | undefined;
  private inside: ObjectLayout | undefined = undefined;

  constructor(
    readonly name: string,
    wanted: Shape[string] | undefined,
  ) {
    this.shortcut = typeof wanted === "function" ? wanted : undefined;
    this.shape = typeof wanted === "object" ? wanted : undefined;
    this.isWanted = wanted !== undefined && !this.shortcut;
    this.isParsed = wanted === "parse";
  }

  remember(run: number, at: number, length: number): void {
    this.run = run | 0;
    this.at = at | 0;
    this.length = length | 0;
  }

  /** Returns the layout of the objects in this key's value. */
  enter(): ObjectLayout {
    this.inside ??= new ObjectLayout(this.shape);
    return this.inside;
  }
}

const SPACE = 32;
const QUOTE = 34;
const COMMA = 44;
const ZERO = 48;
const COLON = 58;
const OPEN_LIST = 91;
const CLOSE_LIST = 93;
const OPEN_OBJECT = 123;
const CLOSE_OBJECT = 125;
/** Returned in place of a position if a shortcut has ended the scan. */
const ENDED = -2;
/** The length of a member that was not read to its end. No run of equal bytes is longer, so its value is never reused. */
const UNREAD = 2 ** 30;
const MAX_RECENT_BYTES = 20;
const MAX_DEPTH = 200;
/** A limit on remembered keys, since keys that are data, such as paths, would otherwise grow without end. */
const MAX_KEYS_OF_A_LENGTH = 16;

/** Makes a shape that parses each of these space-separated keys. */
export function parseFields(keys: string): Shape {
  return Object.fromEntries(keys.split(" ").map((key) => [key, "parse"]));
}

/** Creates a scanner. It compares with earlier bytes, so a buffer must not change for as long as it is passed again. */
export function createScanner(shape: Shape): Scanner {
  const [scan, top] = [new RowScanner(), new ObjectLayout(shape)];
  return (buffer, from, to) => scan.readRow(top, buffer, from, to);
}

/** Each method returns the position after what it read, or `BROKEN`, and leaves what it read in `value`. */
class RowScanner implements Bytes {
  buffer: Buffer = Buffer.alloc(0);
  words: DataView = new DataView(new ArrayBuffer(0));
  end = 0;
  measured = 0;
  private readonly recentTexts: string[] = new Array(256).fill("");
  private row: Fields = {};
  private run = 0;
  private value: unknown = undefined;

  readRow(top: ObjectLayout, buffer: Buffer, from: number, to: number): Fields | undefined {
    if (buffer !== this.buffer) {
      this.buffer = buffer;
      this.words = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
      this.run = (this.run + 1) | 0;
    }
    let end = to;
    while (end > from && (buffer[end - 1] as number) <= SPACE) end--;
    this.end = end | 0;
    const start = this.skipSpace(from);
    if (buffer[start] !== OPEN_OBJECT || buffer[end - 1] !== CLOSE_OBJECT) return undefined;
    const after = this.readObject((start + 1) | 0, top, 0);
    return after === end || after === ENDED ? (this.value as Fields) : undefined;
  }

  private readObject(start: number, place: ObjectLayout, depth: number): number {
    const { buffer, run } = this;
    const fields: Fields = {};
    if (depth === 0) this.row = fields;
    let previous = place.start;
    let at = (buffer[start] === QUOTE ? start : this.skipSpace(start)) | 0;
    // The next `same` bytes equal those at `earlier`. One comparison often covers several members.
    let earlier = -1;
    let same = 0;
    while (at >= 0 && buffer[at] === QUOTE) {
      let key = previous.next;
      if (key === undefined || key.run !== run) same = 0;
      else if (key.at !== earlier) same = countSame(this, key.at, at) | 0;
      if (key === undefined || same < key.head) {
        key = previous.other;
        same = key !== undefined && key.run === run ? countSame(this, key.at, at) | 0 : 0;
        if (key === undefined || same < key.head) {
          key = this.readKey(at, place);
          same = 0;
        }
        if (key === undefined) return BROKEN;
        if (key !== previous.next) {
          previous.other = previous.next;
          previous.next = key;
        }
      }
      previous = key;
      if (key.shortcut?.(fields, this.row)) {
        key.remember(run, at, UNREAD);
        at = ENDED;
      } else if (same > key.length) {
        // The byte after the member is the same too, so a number is not the start of a longer one.
        earlier = (key.at + key.length) | 0;
        same = (same - key.length) | 0;
        key.at = at;
        at = (at + key.length) | 0;
      } else {
        earlier = -1;
        at = this.readMember(at, key, depth) | 0;
      }
      if (key.isWanted) fields[key.name] = key.value;
    }
    this.value = fields;
    return this.skipCloser(at, CLOSE_OBJECT);
  }

  private readKey(start: number, place: ObjectLayout): Key | undefined {
    const close = measureString(this, (start + 1) | 0);
    const colon = close < 0 ? this.end : this.skipSpace((close + 1) | 0);
    if (colon >= this.end || this.buffer[colon] !== COLON) return undefined;
    const keys = place.keys[(close - start) & 31] as Key[];
    let key: Key | undefined;
    for (let index = 0; index < keys.length && key === undefined; index++) {
      if (equalsText(this, (start + 1) | 0, close, (keys[index] as Key).name)) key = keys[index];
    }
    if (key === undefined) {
      const name = decodeString(this.buffer, (start + 1) | 0, close, this.measured);
      const { shape } = place;
      const wanted = shape === undefined ? "measure" : shape[Object.hasOwn(shape, name) ? name : "*"];
      key = new Key(name, name === "__proto__" ? undefined : wanted);
      if (keys.length >= MAX_KEYS_OF_A_LENGTH) keys.length = 0;
      keys.push(key);
    }
    key.head = (colon + 1 - start) | 0;
    return key;
  }

  /** Reads from the start of a key to that of the next, and leaves the value in the key. */
  private readMember(start: number, key: Key, depth: number): number {
    const { buffer } = this;
    let at = (start + key.head) | 0;
    if ((buffer[at] as number) <= SPACE) at = this.skipSpace(at) | 0;
    const end =
      (!key.isWanted ? this.skipValue(at) : key.isParsed ? this.parseValue(at) : this.readValue(at, key, depth)) | 0;
    const isCompact = end >= 0 && buffer[end] === COMMA && buffer[end + 1] === QUOTE;
    const after = (isCompact ? end + 1 : this.skipComma(end)) | 0;
    key.value = this.value;
    key.remember(this.run, start, after < 0 ? UNREAD : (after - start) | 0);
    return after;
  }

  private readValue(start: number, key: Key, depth: number): number {
    const first = this.buffer[start];
    if (first === QUOTE) {
      const close = measureString(this, (start + 1) | 0);
      if (close < 0) return BROKEN;
      this.value = new LongText(this.measured, this.buffer, (start + 1) | 0, close);
      return (close + 1) | 0;
    }
    if (first !== OPEN_OBJECT && first !== OPEN_LIST) return this.parseValue(start);
    if (depth > MAX_DEPTH) return BROKEN;
    return first === OPEN_LIST
      ? this.readList((start + 1) | 0, key, (depth + 1) | 0)
      : this.readObject((start + 1) | 0, key.enter(), (depth + 1) | 0);
  }

  private readList(start: number, key: Key, depth: number): number {
    const members: unknown[] = [];
    let at = this.skipSpace(start);
    while (at >= 0 && at < this.end && this.buffer[at] !== CLOSE_LIST) {
      at = this.skipComma(this.readValue(at, key, depth));
      members.push(this.value);
    }
    this.value = members;
    return this.skipCloser(at, CLOSE_LIST);
  }

  /** Parses a value with the runtime's parser, which handles all but strings and counts. */
  private parseValue(start: number): number {
    const { buffer } = this;
    if (buffer[start] === QUOTE) {
      const close = measureString(this, (start + 1) | 0);
      if (close < 0) return BROKEN;
      this.value = this.readText((start + 1) | 0, close);
      return (close + 1) | 0;
    }
    let count = 0;
    let at = start | 0;
    for (let digit = (buffer[at] as number) - ZERO; digit >= 0 && digit <= 9; digit = (buffer[at] as number) - ZERO) {
      count = 10 * count + digit;
      at = (at + 1) | 0;
    }
    const after = buffer[at] === COMMA ? at : this.skipValue(start);
    if (after <= start) return BROKEN;
    if (at === after && after - start < 16) this.value = count;
    else if (equalsText(this, start, after, "false")) this.value = false;
    else if (equalsText(this, start, after, "true")) this.value = true;
    else if (equalsText(this, start, after, "null")) this.value = null;
    else this.value = attempt(() => JSON.parse(buffer.toString("utf8", start, after)));
    return this.value === undefined ? BROKEN : after;
  }

  /** Reads a short text, and reuses a recent equal one. A few texts, such as the kinds of row, keep recurring. */
  private readText(start: number, end: number): string {
    if (end - start > MAX_RECENT_BYTES) return decodeString(this.buffer, start, end, this.measured);
    const slot = ((end - start) * 31 + (this.buffer[start] as number) * 7 + (this.buffer[end - 1] as number)) & 255;
    const recent = this.recentTexts[slot] as string;
    if (equalsText(this, start, end, recent)) return recent;
    const text = decodeString(this.buffer, start, end, this.measured);
    this.recentTexts[slot] = text;
    return text;
  }

  private skipValue(start: number): number {
    const { buffer, end } = this;
    let depth = 0;
    for (let at = start | 0; at < end; at = (at + 1) | 0) {
      const byte = buffer[at] as number;
      if (byte === QUOTE) {
        at = findClosingQuote(this, (at + 1) | 0);
        if (at < 0) return BROKEN;
        if (depth === 0) return (at + 1) | 0;
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        depth++;
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        if (depth <= 1) return (at + depth) | 0;
        depth--;
      } else if (depth === 0 && (byte === COMMA || byte <= SPACE)) {
        return at;
      }
    }
    return BROKEN;
  }

  /** From the end of a value to the next member, or to the bracket that closes them. */
  private skipComma(after: number): number {
    if (after < 0) return after;
    const at = this.skipSpace(after);
    const byte = this.buffer[at];
    return byte === COMMA ? this.skipSpace((at + 1) | 0) : byte === CLOSE_OBJECT || byte === CLOSE_LIST ? at : BROKEN;
  }

  private skipCloser(at: number, closer: number): number {
    return at < 0 ? at : at < this.end && this.buffer[at] === closer ? (at + 1) | 0 : BROKEN;
  }

  private skipSpace(start: number): number {
    let at = start | 0;
    while ((this.buffer[at] as number) <= SPACE && at < this.end) at = (at + 1) | 0;
    return at;
  }
}

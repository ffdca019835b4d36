/**
 * JSON strings as UTF-8 bytes. A string's range is what lies between its quotes. Most loops take eight bytes at a time.
 * Positions end in `| 0`, without which the ahead-of-time compiler passes them around as floating-point numbers.
 */
import { attempt } from "./errors.ts";
import { parseUsualTime } from "./time-bytes.ts";

/** Two views of the same bytes, and the position at which a search gives up. */
export interface Bytes {
  buffer: Buffer;
  words: DataView;
  end: number;
  /** The length of the string that was measured last, in UTF-16 code units. */
  measured: number;
}

/** Returned in place of a position if the bytes are not JSON. */
export const BROKEN = -1;

const QUOTE = 34;
const BACKSLASH = 92;
const LETTER_U = 117;
/** Past this many bytes, the runtime's own search for the closing quote is faster than our loop. */
const NEAR_BYTES = 48;

/** A text that was only measured. It can be decoded until the bytes that it was read from are reused. */
export class LongText {
  constructor(
    /** The length in UTF-16 code units, like a string's. */
    readonly length: number,
    private readonly buffer: Buffer,
    private readonly start: number,
    private readonly end: number,
  ) {}

  toString(): string {
    return decodeString(this.buffer, this.start, this.end, this.length);
  }

  /** False only if the text has none of these characters. It is much quicker than decoding. */
  mayHoldAny(characters: string): boolean {
    const bytes = this.buffer.subarray(this.start, this.end);
    for (const character of characters) if (bytes.includes(character)) return true;
    return bytes.includes("\\u");
  }

  /** What `Date.parse` gives for the text. */
  parseTime(): number {
    return parseUsualTime(this.buffer, this.start, this.end) ?? Date.parse(this.toString());
  }

  /** The first `count` characters. */
  readOpening(count: number): string {
    if (count >= this.length) return this.toString();
    let stop = this.start;
    for (let left = count; left > 0 && stop < this.end; left--) stop += countCharacterBytes(this.buffer, stop);
    return decodeString(this.buffer, this.start, stop, count).slice(0, count);
  }
}

/** How many bytes are the same at an earlier position and at this one. */
export function countSame(bytes: Bytes, earlier: number, start: number): number {
  const { words, buffer } = bytes;
  const end = bytes.end | 0;
  const distance = (start - earlier) | 0;
  const last = (end - 8) | 0;
  let at = start | 0;
  if (distance <= 0) return 0;
  for (; at <= last; at = (at + 8) | 0) {
    const first = words.getInt32(at, true) ^ words.getInt32((at - distance) | 0, true);
    const second = words.getInt32((at + 4) | 0, true) ^ words.getInt32((at - distance + 4) | 0, true);
    if ((first | second) !== 0) return (at - start + findLowestByte(first, second)) | 0;
  }
  while (at < end && buffer[at] === buffer[at - distance]) at = (at + 1) | 0;
  return (at - start) | 0;
}

/** Whether the bytes equal a text, which must be ASCII that needs no escapes. */
export function equalsText({ buffer }: Bytes, start: number, end: number, text: string): boolean {
  if (end - start !== text.length) return false;
  for (let index = 0; index < text.length; index++) {
    const byte = buffer[start + index] as number;
    if (byte !== text.charCodeAt(index) || byte === BACKSLASH || byte > 127) return false;
  }
  return true;
}

/** Finds a string's closing quote, without measuring the string. */
export function findClosingQuote({ words, buffer, end }: Bytes, start: number): number {
  let at = start | 0;
  while (at < end) {
    const near = Math.min(at + NEAR_BYTES, end - 4) | 0;
    let marks = 0;
    for (; at <= near && marks === 0; at = (at + 4) | 0) {
      const difference = words.getInt32(at, true) ^ 0x22222222;
      marks = (difference - 0x01010101) & ~difference & 0x80808080;
    }
    at = (marks !== 0 ? at - 4 + findLowestByte(marks, 0) : buffer.indexOf(QUOTE, at)) | 0;
    if (at < 0 || at >= end) break;
    let before = (at - 1) | 0;
    while (buffer[before] === BACKSLASH) before = (before - 1) | 0;
    if (((at - before) & 1) === 1) return at;
    at = (at + 1) | 0;
  }
  return BROKEN;
}

/** Finds a string's closing quote, and leaves its length in `measured`. */
export function measureString(bytes: Bytes, start: number): number {
  const { words, buffer } = bytes;
  const end = bytes.end | 0;
  const last = (end - 8) | 0;
  let surplus = 0;
  let at = start | 0;
  while (at < end) {
    for (; at <= last; at = (at + 8) | 0) {
      const first = markSpecialBytes(words.getInt32(at, true));
      const second = markSpecialBytes(words.getInt32((at + 4) | 0, true));
      if ((first | second) === 0) continue;
      at = (at + findLowestByte(first, second)) | 0;
      break;
    }
    const byte = buffer[at];
    if (byte === BACKSLASH && buffer[at + 1] !== LETTER_U) {
      // Short escapes are by far the commonest, at about one for each line of text.
      surplus = (surplus + 1) | 0;
      at = (at + 2) | 0;
      continue;
    }
    if (byte === QUOTE && at < end) {
      bytes.measured = (at - start - surplus) | 0;
      return at;
    }
    const size = countCharacterBytes(buffer, at) | 0;
    // A character of four bytes is two code units.
    surplus = (surplus + (size === 4 ? 2 : size - 1)) | 0;
    at = (at + size) | 0;
  }
  return BROKEN;
}

/**
 * Decodes a string. `length` is its measured length. If that equals its number of bytes, each byte is one character.
 */
export function decodeString(buffer: Buffer, start: number, end: number, length: number): string {
  if (length === end - start) return buffer.toString("latin1", start, end);
  const json =
    buffer[end] === QUOTE ? buffer.toString("utf8", start - 1, end + 1) : `"${buffer.toString("utf8", start, end)}"`;
  return attempt(() => JSON.parse(json)) ?? json.slice(1, -1);
}

/** The bytes of the escape or the UTF-8 character that starts here. */
function countCharacterBytes(buffer: Buffer, at: number): number {
  const byte = buffer[at] as number;
  if (byte === BACKSLASH) return buffer[at + 1] === LETTER_U ? 6 : 2;
  // A byte that does not start a whole character counts alone, so that it cannot swallow a quote.
  const size = Math.clz32(~(byte << 24));
  return size > 1 && size < 5 && ((buffer[at + size - 1] as number) & 0xc0) === 0x80 ? size : 1;
}

/** Returns a mask whose lowest set bit is in the first byte that is a quote, a backslash or beyond ASCII. */
function markSpecialBytes(word: number): number {
  return (((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | word) & 0x80808080;
}

/** The index of the lowest of eight bytes that has a bit set. It has no branch, as none could be predicted. */
function findLowestByte(first: number, second: number): number {
  const isInSecond = ((first | -first) >> 31) ^ -1;
  const word = first | (second & isInSecond);
  return ((31 - Math.clz32((word & -word) | 0)) >> 3) + (isInSecond & 4);
}

/** Byte-pair encoding with o200k_base. It gives gpt-tokenizer's tokens, and allocates nothing for each word. */
import { O200K_TOKEN_SPLIT_REGEX } from "gpt-tokenizer/encodingParams/constants";
import { findRank } from "./vocabulary.ts";

/** A piece is a word, a number, or a run of signs or spaces. No token reaches across two pieces. */
const PIECE = new RegExp(O200K_TOKEN_SPLIT_REGEX.source, O200K_TOKEN_SPLIT_REGEX.flags.replace("g", "y"));
/** A possible merge is encoded as rank x PLACES + place, so the lowest is the leftmost of those with the best rank. */
const PLACES = 2 ** 32;

/** The parts of the piece being merged, as a linked list by the place of each part's first byte. */
let next = new Int32Array(0);
let previous = new Int32Array(0);
/** A tree of possible merges, in which each node holds the lesser of its two children. */
let merges = new Float64Array(0);

/** Calls `emit` with the rank of each token. Text that spells a special token, such as `<|endoftext|>`, is ordinary. */
export function encodeText(text: string, emit: (rank: number) => void): void {
  const bytes = new TextEncoder().encode(text);
  PIECE.lastIndex = 0;
  for (let unit = 0, end = 0; PIECE.test(text); ) {
    const start = end;
    for (const lastUnit = PIECE.lastIndex; unit < lastUnit; ) {
      const lead = bytes[end] ?? 0;
      end += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
      unit += lead < 0xf0 ? 1 : 2;
    }
    const rank = findRank(bytes, start, end);
    if (rank >= 0) emit(rank);
    else mergePiece(bytes, start, end - start, emit);
  }
}

/** Starts from single bytes, and joins the two neighbours that make the best-ranked token until none make one. */
function mergePiece(bytes: Uint8Array, start: number, length: number, emit: (rank: number) => void): void {
  if (next.length <= length) {
    [next, previous, merges] = [new Int32Array(2 * length), new Int32Array(2 * length), new Float64Array(4 * length)];
  }
  for (let place = 0; place < length; place++) {
    next[place] = place + 1;
    previous[place] = place - 1;
    merges[length + place] = place + 1 < length ? weighMerge(bytes, start, place, place + 2) : Infinity;
  }
  for (let node = length - 1; node > 0; node--) merges[node] = pickLesserChild(node);

  for (let best = merges[1] ?? Infinity; best < Infinity; best = merges[1] ?? Infinity) {
    const place = best >>> 0;
    const joined = next[place] ?? 0;
    const after = next[joined] ?? 0;
    const before = previous[place] ?? 0;
    next[place] = after;
    previous[after] = place;
    setMerge(length + joined, Infinity);
    setMerge(length + place, after < length ? weighMerge(bytes, start, place, next[after] ?? 0) : Infinity);
    if (before >= 0) setMerge(length + before, weighMerge(bytes, start, before, after));
  }
  for (let place = 0; place < length; place = next[place] ?? length) {
    emit(findRank(bytes, start + place, start + (next[place] ?? length)));
  }
}

function weighMerge(bytes: Uint8Array, start: number, place: number, end: number): number {
  const rank = findRank(bytes, start + place, start + end);
  return rank < 0 ? Infinity : rank * PLACES + place;
}

function setMerge(leaf: number, merge: number): void {
  merges[leaf] = merge;
  for (let node = leaf >> 1; node > 0; node >>= 1) {
    const lesser = pickLesserChild(node);
    if (merges[node] === lesser) return;
    merges[node] = lesser;
  }
}

function pickLesserChild(node: number): number {
  return Math.min(merges[2 * node] ?? Infinity, merges[2 * node + 1] ?? Infinity);
}

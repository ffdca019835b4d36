/** The o200k_base vocabulary as a hash table over bytes, so that a look-up makes no string. */
import { packVocabulary } from "./pack.ts" with { type: "macro" };

const PACKED = Uint8Array.fromBase64(packVocabulary());
const SLOT_BITS = 19;
/** Each slot is two numbers: where its token's bytes start in `PACKED`, or 0 if it is free, and the token's rank. */
const slots = new Int32Array(2 << SLOT_BITS);

for (let start = 1, rank = 0; start < PACKED.length; rank++) {
  const end = start + (PACKED[start - 1] ?? 0);
  const slot = findSlot(PACKED, start, end);
  slots[slot] = start;
  slots[slot + 1] = rank;
  start = end + 1;
}

/** The rank of the token that has exactly these bytes, or -1 if there is none. */
export function findRank(bytes: Uint8Array, start: number, end: number): number {
  const slot = findSlot(bytes, start, end);
  return slots[slot] ? (slots[slot + 1] ?? -1) : -1;
}

/** The slot that holds these bytes, or the free one where they belong. */
function findSlot(bytes: Uint8Array, start: number, end: number): number {
  const length = end - start;
  let hash = length;
  for (let index = start; index < end; index++) hash = Math.imul(hash ^ (bytes[index] ?? 0), 0x9e37_79b1);
  for (let slot = 2 * (hash >>> (32 - SLOT_BITS)); ; slot = (slot + 2) & (slots.length - 1)) {
    const held = slots[slot];
    if (!held) return slot;
    if (PACKED[held - 1] !== length) continue;
    let same = 0;
    while (same < length && PACKED[held + same] === bytes[start + same]) same++;
    if (same === length) return slot;
  }
}

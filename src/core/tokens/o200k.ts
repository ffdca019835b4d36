import { encodeText } from "./encode.ts";

/** A token's id is its rank by frequency. These ids are the boundaries between the bands of rarity. */
const BANDS = [256, 1000, 3000, 8000, 16_000, 32_000, 64_000, 128_000];

/** A run of letters, signs or spaces is encoded in blocks of this size, as its cost grows faster than its length. */
const BLOCK = 1024;
const RUN = /^(?:[\p{L}\p{M}\p{Cs}]+|[^\s\p{L}\p{N}]+|[\s/]+)$/u;
/** Of a long run, one block in this many is counted, and stands for those after it. */
const SAMPLE_EVERY = 64;

/** The text's o200k_base tokens, counted by how rare they are: another tokenizer is likelier to split a rare one. */
export function countByRarity(text: string): number[] {
  const counts = new Array<number>(BANDS.length + 1).fill(0);
  const add = (part: string, times: number): void =>
    encodeText(part, (rank) => {
      let band = 0;
      while (rank >= (BANDS[band] ?? Infinity)) band++;
      counts[band] = (counts[band] ?? 0) + times;
    });
  let counted = 0;
  for (let start = 0; start < text.length; start += BLOCK) {
    let blocks = 0;
    while (blocks < SAMPLE_EVERY && isRun(text, start + blocks * BLOCK)) blocks++;
    if (blocks === 0) continue;
    add(text.slice(counted, start), 1);
    add(text.slice(start, start + BLOCK), blocks);
    counted = start + blocks * BLOCK;
    start = counted - BLOCK;
  }
  add(text.slice(counted), 1);
  return counts;
}

/** Whether a part of the text's count is an estimate, because it holds a run of more than a thousand characters. */
export function hasLongRun(text: string): boolean {
  for (let start = 0; start < text.length; start += BLOCK) if (isRun(text, start)) return true;
  return false;
}

function isRun(text: string, start: number): boolean {
  return start + BLOCK <= text.length && RUN.test(text.slice(start, start + BLOCK));
}

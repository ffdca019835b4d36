import { encodeGenerator } from "gpt-tokenizer/encoding/o200k_base";

/** A token's id is its rank by frequency. These ids start the bands after the first. */
const BANDS = [256, 1000, 3000, 8000, 16_000, 32_000, 64_000, 128_000];

/**
 * The text's o200k_base tokens, counted by how rare they are: another tokenizer is likelier to split a rare one.
 * Text that spells a special token, such as `<|endoftext|>`, counts as ordinary text.
 */
export function countByRarity(text: string): number[] {
  const counts = new Array<number>(BANDS.length + 1).fill(0);
  for (const ids of encodeGenerator(text, { disallowedSpecial: new Set() })) {
    for (const id of ids) {
      const band = BANDS.findLastIndex((first) => id >= first) + 1;
      counts[band] = (counts[band] ?? 0) + 1;
    }
  }
  return counts;
}

import { count as weights } from "../../../assets/token-weights.json";
import { sum } from "../../lib/statistics.ts";
import { classifyPair, FEATURES } from "./features.ts";
import { countByRarity } from "./o200k.ts";
import type { Tokenizer } from "./tokenizers.ts";

/** The feature of every pair of bytes. Looking one up is several times faster than working it out. */
const PAIR_FEATURES = new Uint8Array(256 * 256).map((_, pair) => classifyPair(pair >> 8, pair & 255));
/** An estimate tokenizes no more of a text than this many evenly spaced samples. */
const SAMPLES = 1024;
const SAMPLE_CHARS = 1024;

/** Exact for o200k_base, apart from very long runs. For Claude, whose vocabulary is not public, it is a fitted estimate. */
export function countTokens(text: string, tokenizer: Tokenizer): number {
  if (tokenizer === "o200k_base") return sum(countByRarity(text));
  const counts = [...countFeatures(text), ...estimateRarities(text)];
  return Math.round(sum(counts.map((count, index) => count * (weights[tokenizer][index] ?? 0))));
}

export function countFeatures(text: string): number[] {
  const bytes = new TextEncoder().encode(text);
  const counts = new Array<number>(FEATURES).fill(0);
  for (let index = 0, pair = 10; index < bytes.length; index++) {
    pair = ((pair & 255) << 8) | (bytes[index] ?? 0);
    const feature = PAIR_FEATURES[pair] ?? 0;
    counts[feature] = (counts[feature] ?? 0) + 1;
  }
  return counts;
}

function estimateRarities(text: string): number[] {
  const scale = text.length / (SAMPLES * SAMPLE_CHARS);
  if (scale <= 1) return countByRarity(text);
  const starts = Array.from({ length: SAMPLES }, (_, index) => Math.floor(index * SAMPLE_CHARS * scale));
  const sample = starts.map((start) => text.slice(start, start + SAMPLE_CHARS)).join("");
  return countByRarity(sample).map((count) => count * scale);
}

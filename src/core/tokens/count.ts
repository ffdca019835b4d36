import { count as weights } from "../../../assets/token-weights.json";
import { sum } from "../../lib/statistics.ts";
import { countFeatures } from "./features.ts";
import { countByRarity } from "./o200k.ts";
import type { Tokenizer } from "./tokenizers.ts";

/** Exact for o200k_base, apart from very long runs. For Claude, whose vocabulary is not public, it is a fitted estimate. */
export function countTokens(text: string, tokenizer: Tokenizer): number {
  const rarities = countByRarity(text);
  if (tokenizer === "o200k_base") return sum(rarities);
  const shares = [...countFeatures(text), ...rarities].map((count, index) => count * (weights[tokenizer][index] ?? 0));
  return Math.round(sum(shares));
}

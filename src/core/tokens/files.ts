import { readUserText } from "../../lib/files.ts";
import { type Prices, priceOf, ratesAt } from "../prices.ts";
import { countTokens } from "./count.ts";
import { hasLongRun } from "./o200k.ts";
import { type Tokenizer, tokenizerOf } from "./tokenizers.ts";

export interface FileCount {
  path: string;
  tokens: number;
  tokenizer: Tokenizer;
  /** The model is not known to use this tokenizer. */
  tokenizer_assumed: boolean;
  basis: "measured" | "estimated";
  /** The cost of sending the file once as uncached input. Undefined for an unpriced model. */
  input_usd: number | undefined;
}

const MAX_BYTES = 16 * 1024 * 1024;

/** Line ends count as LF, so that a checkout on Windows gives the same figures. */
export function countFiles(paths: string[], model: string, prices: Prices | undefined): FileCount[] {
  const { tokenizer, assumed } = tokenizerOf(model);
  const price = priceOf(model, prices);
  return paths.map((path) => {
    const text = readUserText(path, MAX_BYTES).replaceAll("\r\n", "\n");
    const tokens = countTokens(text, tokenizer);
    return {
      path,
      tokens,
      tokenizer,
      tokenizer_assumed: assumed,
      basis: tokenizer === "o200k_base" && !assumed && !hasLongRun(text) ? "measured" : "estimated",
      input_usd: price && tokens * ratesAt(price, tokens).input,
    };
  });
}

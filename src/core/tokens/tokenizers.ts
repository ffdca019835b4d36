import { memoized } from "../../lib/memoize.ts";
import { plainId } from "../prices.ts";

export type Tokenizer = "o200k_base" | "claude_4_5" | "claude_4_7";

export interface TokenizerChoice {
  tokenizer: Tokenizer;
  /** The model is not known to use this tokenizer. */
  assumed: boolean;
}

const CLAUDE_FAMILIES = ["claude", "haiku", "sonnet", "opus", "fable"];

/** Claude changed its tokenizer with 4.7. The tokenizer of 5.5 and later is unknown, and is assumed to be the same. */
export const tokenizerOf = memoized((model: string): TokenizerChoice => {
  const [family = "", ...parts] = plainId(model).split("-");
  if (!CLAUDE_FAMILIES.includes(family)) return { tokenizer: "o200k_base", assumed: family !== "gpt" };
  const numbers: number[] = [];
  for (const part of parts) if (Number(part) >= 0) numbers.push(Number(part));
  const version = (numbers[0] ?? Infinity) * 100 + (numbers[1] ?? 0);
  return { tokenizer: version < 407 ? "claude_4_5" : "claude_4_7", assumed: version >= 505 };
});

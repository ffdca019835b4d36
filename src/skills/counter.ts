import { type Tokenizer, tokenizerOf } from "../core/tokens/tokenizers.ts";
import type { AuditContext } from "./context.ts";

export interface Counting {
  tokenizer: Tokenizer;
  /** The model is not known to use this tokenizer. */
  tokenizer_assumed: boolean;
  /** How listing entries and bodies were counted. Everything else is always estimated. */
  basis: "measured" | "estimated";
  /** What `skills calibrate` found, or 1. */
  factor: number;
}

export interface TokenCounter {
  counting: Counting;
  estimate(text: string): number;
  /** Counts at the provider if the user asked for exact counts, and otherwise estimates. */
  count(texts: string[]): Promise<number[]>;
}

export async function openCounter(
  { host, model, calibration, env }: Pick<AuditContext, "host" | "model" | "calibration" | "env">,
  exact: boolean,
): Promise<TokenCounter> {
  const byEndpoint = exact ? host.openExactCounter(model.value, env) : undefined;
  // The vocabulary is loaded on demand, since it takes time and memory that no other command should pay for.
  const { countTokens } = await import("../core/tokens/count.ts");
  const { tokenizer, assumed } = tokenizerOf(model.value);
  const factor = calibration[tokenizer] ?? 1;
  const estimate = (text: string): number => Math.round(factor * countTokens(text, tokenizer));
  return {
    counting: { tokenizer, tokenizer_assumed: assumed, basis: exact ? "measured" : "estimated", factor },
    estimate,
    count: byEndpoint ?? (async (texts) => texts.map(estimate)),
  };
}

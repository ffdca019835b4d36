/** The hook's estimator. It loads no vocabulary, and looks at a few hundred bytes however long the text is. */
import { quick } from "../../../assets/token-weights.json";
import { findFeatureAt } from "./features.ts";
import type { Tokenizer } from "./tokenizers.ts";

const RUNS = 30;
const RUN_BYTES = 10;
/** Steps of the golden ratio spread evenly, and never fall in step with a text's lines. */
const STEP = 0.618_033_988_75;

let last: { sample: string; tokenizer: Tokenizer; rate: number } | undefined;

/** `sample` has one character for each byte. The last result is cached, as one call asks about a sample twice. */
export function tokensPerByte(sample: string, tokenizer: Tokenizer): number {
  if (last?.sample !== sample || last.tokenizer !== tokenizer) {
    last = { sample, tokenizer, rate: sampleRate(sample, quick[tokenizer]) };
  }
  return last.rate;
}

export function sampleRate(sample: string, weights: number[]): number {
  const whole = sample.length <= RUNS * RUN_BYTES;
  let tokens = 0;
  for (let run = 0; run < RUNS; run++) {
    const start = whole ? run * RUN_BYTES : Math.floor(((run * STEP) % 1) * (sample.length - RUN_BYTES));
    const end = Math.min(start + RUN_BYTES, sample.length);
    for (let index = start; index < end; index++) tokens += weights[findFeatureAt(sample, index)] ?? 0;
  }
  return tokens / (Math.min(sample.length, RUNS * RUN_BYTES) || 1);
}

/** The hook's estimator. It loads no vocabulary, and looks at a few hundred bytes however long the text is. */
import { quick } from "../../assets/token-weights.json";
import { floor } from "../values.ts";
import { featureAt } from "./features.ts";
import type { Tokenizer } from "./tokenizers.ts";

const PROBES = 600;
/** Steps of the golden ratio spread evenly, and never fall in step with a text's lines. */
const STEP = 0.618_033_988_75;

/** `sample` has one character for each byte. */
export function tokensPerByte(sample: string, tokenizer: Tokenizer): number {
  const weights = quick[tokenizer];
  const whole = sample.length <= PROBES;
  const probes = whole ? sample.length : PROBES;
  let tokens = 0;
  for (let probe = 0; probe < probes; probe++) {
    tokens += weights[featureAt(sample, whole ? probe : floor(((probe * STEP) % 1) * sample.length))] ?? 0;
  }
  return tokens / (probes || 1);
}

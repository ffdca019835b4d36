/** Runs at build time, as a macro. Loading the library's own list of 200,000 strings takes a tenth of a second. */
import tokens from "gpt-tokenizer/bpeRanks/o200k_base";

/** The o200k_base vocabulary in base64: for each token in order of rank, a byte for its length and then its bytes. */
export function packVocabulary(): string {
  const packed: number[] = [];
  for (const token of tokens) {
    const bytes = typeof token === "string" ? Buffer.from(token) : token;
    packed.push(bytes.length, ...bytes);
  }
  return Buffer.from(packed).toBase64();
}

import { packSuite } from "./pack.ts" with { type: "macro" };

/** Every file of the embedded suite, by its path relative to assets/benchmark (manifest.json included), with forward slashes. */
export function readEmbeddedSuite(): Record<string, string> {
  return packSuite();
}

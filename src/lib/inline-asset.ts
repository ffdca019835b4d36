import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A file under assets/, for use as a macro. A text import would be copied out of the binary on every start. */
export function inlineAsset(name: string): string {
  return readFileSync(join(import.meta.dir, "..", "..", "assets", name), "utf8");
}

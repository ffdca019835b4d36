/** Loads tree-sitter's grammars. All of them share one runtime and its memory. */
import { readFileSync } from "node:fs";
import { Language, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };

export const memory = new WebAssembly.Memory({ initial: 512, maximum: 32_768 });
const parsers = new Map<string, Promise<Parser>>();
let started: Promise<void> | undefined;

export function parserFor(wasm: string): Promise<Parser> {
  const parser = parsers.get(wasm) ?? load(wasm);
  parsers.set(wasm, parser);
  return parser;
}

async function load(wasm: string): Promise<Parser> {
  // The grammar compiles on another thread while the runtime starts.
  const compiled = WebAssembly.compile(bytesOf(wasm));
  started ??= Parser.init({ wasmBinary: bytesOf(runtime), wasmMemory: memory });
  const [module] = await Promise.all([compiled, started]);
  return new Parser().setLanguage(Language.loadSync(module));
}

/** The build packs what it embeds. */
function bytesOf(wasm: string): Uint8Array {
  return Bun.isStandaloneExecutable ? Bun.zstdDecompressSync(readFileSync(wasm)) : readFileSync(wasm);
}

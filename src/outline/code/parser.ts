import { readFileSync } from "node:fs";
import { Language, type Node, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };
import { type Source, TooLarge, TooSlow } from "../source.ts";

/** The binding copies each chunk a character at a time, and again whenever the lexer steps back out of it. */
const CHUNK = 1024;

/** A tree takes up to some hundred times the size of its text, so a parse stops when its memory has grown past this. */
const MAX_MEMORY_BYTES = 32 * 1024 * 1024;

const memory = new WebAssembly.Memory({ initial: 512, maximum: 32_768 });
const parsers = new Map<string, Promise<Parser>>();
let started: Promise<void> | undefined;

export function parserFor(wasm: string): Promise<Parser> {
  const parser = parsers.get(wasm) ?? load(wasm);
  parsers.set(wasm, parser);
  return parser;
}

/** Parses within the source's deadline. The tree lives in wasm memory, so it is freed once `use` returns. */
export function withTree<T>(parser: Parser, text: string, source: Source, use: (root: Node) => T): T {
  source.checkTime();
  // Ending the input stops a lexer that is stuck in one long token, where no progress is reported.
  let parsing = true;
  // The memory never shrinks, and what an earlier parse has freed is used again.
  const allowed = Math.max(MAX_MEMORY_BYTES, memory.buffer.byteLength);
  const isFull = (): boolean => memory.buffer.byteLength > allowed;
  const mustStop = (): boolean => source.isLate() || isFull();
  const input = (index: number): string => (parsing && mustStop() ? "" : text.slice(index, index + CHUNK));
  const tree = parser.parse(input, null, { progressCallback: mustStop });
  parsing = false;
  if (!tree) {
    parser.reset();
    throw isFull() ? new TooLarge() : new TooSlow();
  }
  try {
    if (isFull()) throw new TooLarge();
    source.checkTime();
    return use(tree.rootNode);
  } finally {
    tree.delete();
  }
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

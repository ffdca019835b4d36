import { readFileSync } from "node:fs";
import { Language, type Node, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };
import { type Source, TooSlow } from "../source.ts";

/** The binding copies each chunk a character at a time, and again whenever the lexer steps back out of it. */
const CHUNK = 1024;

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
  const input = (index: number): string => (parsing && source.isLate() ? "" : text.slice(index, index + CHUNK));
  const tree = parser.parse(input, null, { progressCallback: source.isLate });
  parsing = false;
  if (!tree) {
    parser.reset();
    throw new TooSlow();
  }
  try {
    source.checkTime();
    return use(tree.rootNode);
  } finally {
    tree.delete();
  }
}

async function load(wasm: string): Promise<Parser> {
  // The grammar compiles on another thread while the runtime starts.
  const compiled = WebAssembly.compile(bytesOf(wasm));
  started ??= Parser.init({ wasmBinary: bytesOf(runtime) });
  const [module] = await Promise.all([compiled, started]);
  return new Parser().setLanguage(Language.loadSync(module));
}

/** The build packs what it embeds. */
function bytesOf(wasm: string): Uint8Array {
  return Bun.isStandaloneExecutable ? Bun.zstdDecompressSync(readFileSync(wasm)) : readFileSync(wasm);
}

/** Loads tree-sitter's grammars. All of them share one runtime and its memory. */
import { readFileSync } from "node:fs";
import { Language, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };

export const memory = new WebAssembly.Memory({ initial: 512, maximum: 32_768 });
const parsers = new Map<string, Promise<Parser>>();
let grammarBytes = 0;
let started: Promise<void> | undefined;

export function loadParser(wasm: string): Promise<Parser> {
  const parser = parsers.get(wasm) ?? load(wasm);
  parsers.set(wasm, parser);
  return parser;
}

/** Starts only the runtime now, and returns a function that loads the parser synchronously if it is ever needed. */
export async function deferParser(wasm: string): Promise<() => Parser> {
  await startRuntime();
  let parser: Parser | undefined;
  return () => {
    parser ??= createParser(new WebAssembly.Module(readGrammar(wasm)));
    return parser;
  };
}

/** Returns the most memory that the loaded grammars can take. */
export function countGrammarBytes(): number {
  return grammarBytes;
}

async function load(wasm: string): Promise<Parser> {
  // The grammar compiles on another thread while the runtime starts.
  const compiled = WebAssembly.compile(readGrammar(wasm));
  const [module] = await Promise.all([compiled, startRuntime()]);
  return createParser(module);
}

function startRuntime(): Promise<void> {
  started ??= Parser.init({ wasmBinary: readGrammarBytes(runtime), wasmMemory: memory });
  return started;
}

function createParser(module: WebAssembly.Module): Parser {
  return new Parser().setLanguage(Language.loadSync(module));
}

function readGrammar(wasm: string): Uint8Array {
  const bytes = readGrammarBytes(wasm);
  grammarBytes += bytes.length;
  return bytes;
}

/** Reads a grammar's bytes. In the binary they are compressed. */
function readGrammarBytes(wasm: string): Uint8Array {
  return Bun.isStandaloneExecutable ? Bun.zstdDecompressSync(readFileSync(wasm)) : readFileSync(wasm);
}

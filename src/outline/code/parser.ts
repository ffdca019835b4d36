import type { Node, Parser } from "web-tree-sitter";
import { countGrammarBytes, memory } from "../../lib/parsers.ts";
import { type OutlineSource, TooLarge, TooSlow } from "../source.ts";

/**
 * Chunks are small, since the binding copies each a character at a time, and again whenever the lexer steps back out of
 * it.
 */
const CHUNK = 1024;

/**
 * A tree takes up to some hundred times the size of its text, so a parse stops when its memory has grown past this.
 * The grammars are counted apart, so that the ones loaded before do not decide whether a text fits.
 */
const MAX_MEMORY_BYTES = 32 * 1024 * 1024;

/** Parses within the source's deadline. The tree lives in wasm memory, so it is freed once `use` returns. */
export function withTree<T>(parser: Parser, text: string, source: OutlineSource, use: (root: Node) => T): T {
  source.checkTime();
  // Ending the input stops a lexer that is stuck in one long token, where no progress is reported.
  let parsing = true;
  // The memory never shrinks, and what an earlier parse has freed is used again.
  const allowed = Math.max(MAX_MEMORY_BYTES + countGrammarBytes(), memory.buffer.byteLength);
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

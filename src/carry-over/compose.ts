/** The text that the model gets after a compaction. It is made from the transcript each time, and never stored. */
import type { Recollection } from "../core/compaction.ts";
import { tokensPerByte } from "../core/tokens/quick.ts";
import { tokenizerOf } from "../core/tokens/tokenizers.ts";
import { asBytes, printable, relativeTo } from "../lib/text.ts";
import { quoteInputs } from "./quotes.ts";

/** The most that the carry-over adds to a context. The forecast charges all of it. */
export const CARRY_OVER_TOKENS = 4000;
/** Both clients cut a hook's text at 10,000 bytes or characters. The router's text can share the reply. */
export const CARRY_OVER_BYTES = 9000;
const FILE_LIST_TOKENS = 300;
const OPENING = "token-optimizer: carried over from before the compaction.";

interface CarryOverContext {
  cwd: string;
  model: string;
  /** The text goes with a prompt that the user sent after the compaction. */
  hasNewPrompt: boolean;
}

/** Empty if there is nothing to carry over. */
export function composeCarryOver(recollection: Recollection, { cwd, model, hasNewPrompt }: CarryOverContext): string {
  const { inputs, changedFiles, failingCommand } = recollection;
  const { tokenizer } = tokenizerOf(model);
  // A minimum rate of tokens per byte makes the limit on tokens a limit on bytes as well.
  const countTokens = (text: string): number => {
    const bytes = asBytes(text);
    return bytes.length * Math.max(tokensPerByte(bytes, tokenizer), CARRY_OVER_TOKENS / CARRY_OVER_BYTES);
  };
  const facts = [
    listFiles(changedFiles, cwd, countTokens),
    failingCommand && !hasNewPrompt ? `The last command that you ran failed: ${failingCommand}` : "",
  ];
  const room = CARRY_OVER_TOKENS - countTokens([OPENING, "", ...facts].join("\n\n"));
  const parts = [quoteInputs(inputs, { room, countTokens, hasNewPrompt }), ...facts].filter(Boolean);
  return parts.length > 0 ? [OPENING, ...parts].join("\n\n") : "";
}

function listFiles(paths: string[], cwd: string, countTokens: (text: string) => number): string {
  const all = [...new Set(paths.toReversed())];
  const shown: string[] = [];
  let room = FILE_LIST_TOKENS;
  for (const path of all) {
    const name = `\`${printable(relativeTo(cwd, path))}\``;
    room -= countTokens(`${name}, `);
    if (room < 0) break;
    shown.push(name);
  }
  if (shown.length < all.length) shown.push(`${all.length - shown.length} more`);
  return all.length > 0 ? `Files that you changed, latest first: ${shown.join(", ")}` : "";
}

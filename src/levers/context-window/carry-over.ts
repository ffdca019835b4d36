/** The text that the model gets after a compaction. It is made from the transcript each time, and never stored. */
import type { Recollection } from "../../core/compaction.ts";
import { tokensPerByte } from "../../core/tokens/quick.ts";
import { tokenizerOf } from "../../core/tokens/tokenizers.ts";
import { asBytes, printable, relativeTo } from "../../lib/text.ts";
import { quoteInstructions } from "./instructions.ts";
import { CARRY_OVER_TOKENS } from "./window.ts";

const FILE_LIST_TOKENS = 300;
const COMMAND_CHARACTERS = 300;
/** Clients cut a hook's text at about 10,000 bytes. Counting no more than this to a token keeps it under 8,000. */
const MAX_BYTES_PER_TOKEN = 4;

const OPENING = "token-optimizer: carried over from before the compaction.";
const INSTRUCTIONS =
  "The user's earlier messages, word for word and oldest first; […] marks a cut. Their rules still hold unless a " +
  "later message changed them. Do not redo a task that is done.";

/** Empty if there is nothing to carry over. */
export function composeCarryOver(recollection: Recollection, cwd: string, model: string): string {
  const { tokenizer } = tokenizerOf(model);
  const countTokens = (text: string): number => {
    const bytes = asBytes(text);
    return bytes.length * Math.max(tokensPerByte(bytes, tokenizer), 1 / MAX_BYTES_PER_TOKEN);
  };
  const facts = [listFiles(recollection.changedFiles, cwd, countTokens), nameCommand(recollection.failingCommand)];
  const room = CARRY_OVER_TOKENS - countTokens([OPENING, INSTRUCTIONS, ...facts].join("\n\n"));
  const quoted = quoteInstructions(recollection.prompts, room, countTokens);
  const parts = [quoted && `${INSTRUCTIONS}\n${quoted}`, ...facts].filter(Boolean);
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

function nameCommand(command: string | undefined): string {
  if (!command) return "";
  const cut = command.length > COMMAND_CHARACTERS ? " […]" : "";
  return `Your last command that failed: ${printable(command.slice(0, COMMAND_CHARACTERS).toWellFormed())}${cut}`;
}

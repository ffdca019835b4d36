/** Recalls a conversation from its transcript. Rows form a tree, in which a rewind leaves a dead branch. */
import type { Recollection } from "../../core/compaction.ts";
import { asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import { noteCommand, type RecalledTurn, recallBranch, scanTranscript, TurnTree } from "../shared/recollection.ts";

const EDIT_TOOLS = new Set<unknown>(["Edit", "MultiEdit", "Write", "NotebookEdit"]);
const SHELL_TOOLS = new Set<unknown>(["Bash", "PowerShell"]);
/** Every other origin is a program's or another agent's. Older versions give none. */
const USER_ORIGINS = new Set<unknown>([undefined, "human", "composer", "bridge", "sdk"]);
/** What the client or an editor puts inside the user's message. An unclosed one runs to the end. */
const INSERTED = /<(system-reminder|ide_\w+)>[\s\S]*?(?:<\/\1>|$)/g;
/** How the messages start that the client writes in the user's name. */
const CLIENT_TAG =
  /^<(?:(?:local-command|command|bash|task|teammate|agent|cross-session|scheduled|user-prompt)-|channel|tick)/;
const CLIENT_WORDS = /^(?:\[Request interrupted|\w+ hook feedback:|Caveat: The messages|Base directory for this skill)/;
/** A command that prompts the model opens with its message. One that the client runs itself opens with its name. */
const PROMPT_COMMAND =
  /^<command-message>[^<]*<\/command-message>\s*<command-name>([^<]+)<\/command-name>\s*<command-args>([\s\S]+)<\/command-args>/;

export function recallConversation(transcript: string): Recollection {
  const tree = new TurnTree();
  const turnsByRow = new Map<unknown, RecalledTurn>();
  const calls = new Map<unknown, Fields>();
  let current = tree.startTurn(undefined, "");

  scanTranscript(transcript, ['"parentUuid"', '"leafUuid"'], (row) => {
    if (row.type === "last-prompt") current = turnsByRow.get(row.leafUuid) ?? current;
    if (!row.uuid || row.isSidechain || turnsByRow.has(row.uuid)) return;
    const parent = row.parentUuid ?? row.logicalParentUuid;
    const isRoot = parent === undefined && row.parentUuid === null && row.subtype !== "compact_boundary";
    // A row whose parent is lost is taken to go on from the row before it.
    let turn = isRoot ? tree.startTurn(undefined, "") : (turnsByRow.get(parent) ?? current);
    const blocks = asList(dig(row, "message", "content")).map(asFields);
    const results = blocks.filter(({ type }) => type === "tool_result");
    const isQueued = dig(row, "attachment", "type") === "queued_command";
    if (isQueued || (row.type === "user" && results.length === 0)) {
      turn = tree.startTurn(turn, readOwnWords(isQueued ? { ...row, ...asFields(row.attachment) } : row));
    }
    for (const block of blocks) if (block.type === "tool_use") calls.set(block.id, block);
    for (const result of results) {
      noteResult(turn, calls.get(result.tool_use_id) ?? {}, result);
      calls.delete(result.tool_use_id);
    }
    turnsByRow.set(row.uuid, turn);
    // A hook's or a tool's late row can hang from a branch that has been left.
    if (row.type === "user" || row.type === "assistant" || row.type === "system" || isQueued) current = turn;
  });
  return recallBranch(current);
}

function readOwnWords(row: Fields): string {
  const isGenerated = row.isMeta || row.isCompactSummary || row.sourceToolUseID || row.planContent;
  const isTyped = row.promptSource !== "system" && (row.commandMode ?? "prompt") === "prompt";
  if (isGenerated || !isTyped || !USER_ORIGINS.has(dig(row, "origin", "kind"))) return "";
  const content = row.prompt ?? dig(row, "message", "content");
  const texts = typeof content === "string" ? [content] : asList(content).map((block) => textIn([block]));
  return texts
    .map((text) => text.replace(INSERTED, "").trim())
    .map((text) => PROMPT_COMMAND.exec(text)?.slice(1).join(" ") ?? text)
    .filter((text) => text && !CLIENT_TAG.test(text) && !CLIENT_WORDS.test(text))
    .join("\n");
}

/** A command that was refused or interrupted has an error too, but no exit code. */
function noteResult(turn: RecalledTurn, { name, input }: Fields, { is_error: failed, content }: Fields): void {
  const path = asText(dig(input, "file_path") ?? dig(input, "notebook_path"));
  if (path && EDIT_TOOLS.has(name) && !failed) turn.changedFiles.push(path);
  const command = SHELL_TOOLS.has(name) && asText(dig(input, "command"));
  if (command && (!failed || /^(Error: )?Exit code \d/.test(textIn(content)))) noteCommand(turn, command, !!failed);
}

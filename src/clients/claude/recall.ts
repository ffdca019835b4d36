/** Recalls a conversation from its transcript. Rows form a tree, in which a rewind leaves a dead branch. */
import type { Recollection } from "../../core/compaction.ts";
import { asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import {
  GAP,
  noteCommand,
  noteInput,
  noteReply,
  type RecalledTurn,
  recallBranch,
  scanTranscript,
  startTurn,
} from "../shared/recollection.ts";
import { CLAUDE_TOOLS } from "./tools.ts";
import { readDecision, readMessage } from "./user-input.ts";

export function recallConversation(transcript: string): Recollection {
  const turnsByRow = new Map<unknown, RecalledTurn>();
  const calls = new Map<unknown, Fields>();
  let current = startTurn();

  scanTranscript(transcript, ['"parentUuid"', '"leafUuid"'], (row, followsDamage) => {
    if (followsDamage) noteInput(current, GAP);
    if (row.type === "last-prompt") current = turnsByRow.get(row.leafUuid) ?? current;
    if (!row.uuid || row.isSidechain || turnsByRow.has(row.uuid)) return;
    const parent = row.parentUuid ?? row.logicalParentUuid;
    const isRoot = parent === undefined && row.parentUuid === null && row.subtype !== "compact_boundary";
    // A row whose parent is lost is taken to go on from the row before it.
    let turn = isRoot ? startTurn() : (turnsByRow.get(parent) ?? current);
    // A summary of part of the conversation is a child of the row where that part began, as if the part had been
    // rewound.
    if (dig(row, "compactMetadata", "messagesSummarized")) {
      turn = startTurn(turn);
      noteInput(turn, GAP);
    }
    const blocks = asList(dig(row, "message", "content")).map(asFields);
    const results = blocks.filter(({ type }) => type === "tool_result");
    const isQueued = dig(row, "attachment", "type") === "queued_command";
    if (isQueued || (row.type === "user" && results.length === 0)) {
      const input = readMessage(isQueued ? { ...row, ...asFields(row.attachment) } : row, isQueued);
      // The user cannot rewind to an interruption or a summary, so those belong to the turn that they end.
      if (input?.kind !== "interruption" && !row.isCompactSummary) turn = startTurn(turn);
      if (input) noteInput(turn, input);
    }
    if (row.type === "assistant") noteAnswer(turn, row);
    for (const block of blocks) if (block.type === "tool_use") calls.set(block.id, block);
    for (const result of results) {
      noteResult(turn, row, result, calls.get(result.tool_use_id) ?? {});
      calls.delete(result.tool_use_id);
    }
    turnsByRow.set(row.uuid, turn);
    // A late row from a hook or a tool can belong to an abandoned branch.
    if (row.type === "user" || row.type === "assistant" || row.type === "system" || isQueued) current = turn;
  });
  return recallBranch(current);
}

function noteAnswer(turn: RecalledTurn, { message }: Fields): void {
  noteReply(turn, textIn(dig(message, "content")));
  if (dig(message, "stop_reason") === "end_turn") turn.failingCommand = undefined;
}

/** A command that was refused or interrupted has an error too, but no exit code. */
function noteResult(turn: RecalledTurn, row: Fields, result: Fields, call: Fields): void {
  const [{ name, input }, { is_error: failed, content }] = [call, result];
  const action = CLAUDE_TOOLS.get(`${name}`)?.action;
  const path = asText(dig(input, "file_path") ?? dig(input, "notebook_path"));
  if (path && action === "edit" && !failed) turn.changedFiles.push(path);
  const command = action === "shell" && asText(dig(input, "command"));
  if (command && (!failed || /^(Error: )?Exit code \d/.test(textIn(content)))) noteCommand(turn, command, !!failed);
  const decision = readDecision(row, result, call);
  if (decision) noteInput(turn, decision);
}

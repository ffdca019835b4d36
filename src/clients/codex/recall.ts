/** Recalls a conversation from its rollout. Codex keeps the user's latest messages itself, so those are left out. */
import type { Recollection } from "../../core/compaction.ts";
import { asCount, asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import { noteCommand, type RecalledTurn, recallBranch, scanTranscript, TurnTree } from "../shared/recollection.ts";
import { commandOf } from "./logs/tools.ts";
import { codexTail } from "./rows.ts";

const MARKS = ['"item_completed"', '"user_message"', '"compacted"', '"patch_apply_end"', '"exec_command_end"'];
/** An editor puts the open files and the selection before this heading, and the user's words after it. */
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE setup|Files mentioned by the user):[\s\S]*## My request(?: for Codex)?:\s*/;

export function recallConversation(transcript: string): Recollection {
  const tree = new TurnTree();
  let turn = tree.startTurn(undefined, "");
  // A long prompt is held only in part, so the hash of its whole text tells whether it is among those kept.
  const hashes = new Map<RecalledTurn, unknown>();
  let kept = new Set<unknown>();

  scanTranscript(transcript, MARKS, (row) => {
    const event = asFields(dig(row, "payload", "item") ?? row.payload);
    if (row.type === "compacted" && event.replacement_history) kept = hashUserMessages(event);
    if (row.type !== "event_msg") return;
    if (event.type === "UserMessage" || event.type === "user_message") {
      const text = asText(event.message) ?? textIn(event.content);
      // Some versions log a message in both forms, one after the other.
      if (event.type === "user_message" && hashes.get(turn) === Bun.hash(text)) return;
      turn = tree.startTurn(turn, text.replace(EDITOR_CONTEXT, ""));
      hashes.set(turn, Bun.hash(text));
      kept.add(hashes.get(turn));
    } else if (event.type === "thread_rolled_back") {
      for (let left = asCount(event.num_turns) ?? 0; left > 0 && turn.parent; left--) turn = turn.parent;
    } else if (event.type === "CommandExecution" || event.type === "exec_command_end") {
      const command = commandOf(event.command);
      const hasRun = typeof event.exit_code === "number" && event.status !== "declined";
      if (command && hasRun) noteCommand(turn, command, event.exit_code !== 0);
    } else {
      turn.changedFiles.push(...codexTail.editedPaths(row).map(String));
    }
  });
  for (const [one, hash] of hashes) if (kept.has(hash)) one.prompt = "";
  return recallBranch(turn);
}

function hashUserMessages({ replacement_history: history }: Fields): Set<unknown> {
  const messages = asList(history).filter((item) => dig(item, "role") === "user");
  return new Set(messages.map((item) => Bun.hash(textIn(dig(item, "content")))));
}

/** Recalls a conversation from its rollout. Codex keeps the user's latest messages itself, and none of their other input. */
import type { Recollection, UserMessage } from "../../core/compaction.ts";
import { attempt } from "../../lib/errors.ts";
import { asCount, asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { textIn } from "../shared/conventions.ts";
import {
  abridgeCall,
  GAP,
  noteCommand,
  noteInput,
  noteReply,
  type RecalledInput,
  type RecalledTurn,
  recallBranch,
  scanTranscript,
  startTurn,
} from "../shared/recollection.ts";
import { readCommandText } from "./logs/tools.ts";
import { codexTail } from "./rows.ts";

const QUESTION_TOOL = "request_user_input";
/** The texts that mark a relevant row. The last is in the question tool's output, which is JSON inside a string. */
const MARKS = ['"event_msg"', '"compacted"', `"${QUESTION_TOOL}"`, '\\"answers\\"'];
/** An editor puts the open files and the selection before this heading, and the user's words after it. */
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE setup|Files mentioned by the user):[\s\S]*?\n## My request(?: for Codex)?:\s*/;

export function recallConversation(transcript: string): Recollection {
  const reader = new RecallReader();
  scanTranscript(transcript, MARKS, (row, followsDamage) => {
    if (followsDamage) noteInput(reader.turn, GAP);
    const payload = asFields(dig(row, "payload", "item") ?? row.payload);
    if (row.type === "compacted") reader.readCompaction(payload);
    else if (row.type === "response_item") reader.readQuestions(payload);
    else if (row.type === "event_msg") {
      reader.readEvent(payload);
      reader.turn.changedFiles.push(...codexTail.editedPaths(row).map(String));
    }
  });
  return { ...recallBranch(reader.turn), compactions: reader.compactions };
}

class RecallReader {
  turn = startTurn();
  compactions = 0;
  /** The messages, oldest first, each with the hash of its text as the model got it. */
  private readonly messages: { message: UserMessage; hash: unknown }[] = [];
  private readonly questionsByCall = new Map<unknown, Fields[]>();
  /** Whether a task is under way, and whether it has had its first message. */
  private task: "none" | "started" | "prompted" = "none";
  /** The first form of a message, while its second may still follow. Some versions log each message in two forms. */
  private unpaired: { type: unknown; hash: unknown } | undefined;

  readEvent(event: Fields): void {
    const { turn } = this;
    switch (event.type) {
      case "UserMessage":
      case "user_message":
        this.readMessage(event);
        break;
      case "AgentMessage":
      case "agent_message":
        noteReply(turn, asText(event.message) ?? textIn(event.content));
        break;
      case "task_started":
        this.task = "started";
        break;
      case "task_complete":
      case "turn_aborted":
        this.task = "none";
        turn.failingCommand = undefined;
        if (event.reason === "interrupted") noteInput(turn, { kind: "interruption" });
        break;
      case "thread_rolled_back":
        for (let left = asCount(event.num_turns) ?? 0; left > 0; left--) this.turn = this.turn.parent ?? this.turn;
        break;
      case "CommandExecution":
      case "exec_command_end":
        readCommand(turn, event);
        break;
      case "FileChange":
      case "patch_apply_end":
        if (event.status === "declined") noteRefusal(turn, `apply_patch ${Object.keys(asFields(event.changes))}`);
    }
  }

  readQuestions(item: Fields): void {
    if (item.name === QUESTION_TOOL) {
      this.questionsByCall.set(item.call_id, asList(parseField(item.arguments, "questions")).map(asFields));
    } else {
      const questions = this.questionsByCall.get(item.call_id);
      const answer = questions && pairAnswers(questions, asFields(parseField(textIn(item.output), "answers")));
      if (answer) noteInput(this.turn, answer);
    }
  }

  /**
   * Marks the messages that a compaction kept. One that the client truncated has another hash, and so counts as lost.
   */
  readCompaction({ replacement_history: history }: Fields): void {
    this.compactions++;
    if (!history) return;
    const kept = asList(history).filter((item) => dig(item, "role") === "user");
    const hashes = new Set<unknown>(kept.map((item) => Bun.hash(textIn(dig(item, "content")))));
    for (const { message, hash } of this.messages) message.isKept = hashes.has(hash);
  }

  private readMessage({ type, message: plain, content, images, local_images }: Fields): void {
    const text = asText(plain) ?? textIn(content);
    const hash = Bun.hash(text);
    const isRepeat = this.unpaired?.hash === hash && this.unpaired.type !== type;
    this.unpaired = isRepeat ? undefined : { type, hash };
    if (isRepeat) return;
    const attached = [content, images, local_images].flatMap(asList).filter((one) => dig(one, "text") === undefined);
    const message: UserMessage = {
      kind: "message",
      text: text.replace(EDITOR_CONTEXT, ""),
      attachments: attached.length,
      isQueued: this.task === "prompted",
      isKept: true,
    };
    if (this.task === "started") this.task = "prompted";
    this.turn = startTurn(this.turn);
    noteInput(this.turn, message);
    if (this.turn.inputs.includes(message)) this.messages.push({ message, hash });
  }
}

function readCommand(turn: RecalledTurn, { command: words, status, exit_code: code }: Fields): void {
  const command = readCommandText(words);
  if (status === "declined") noteRefusal(turn, command ?? "a command");
  else if (command && typeof code === "number") noteCommand(turn, command, code !== 0);
}

function noteRefusal(turn: RecalledTurn, call: string): void {
  noteInput(turn, { kind: "refusal", call: abridgeCall(call) });
}

/** Pairs questions with their answers. The tool's output names each question only by its id. */
function pairAnswers(questions: Fields[], answers: Fields): RecalledInput | undefined {
  const pairs = Object.entries(answers).map(([id, answer]) => {
    const question = questions.find((one) => one.id === id)?.question ?? id;
    return `Question: ${question}\nAnswer: ${asList(dig(answer, "answers")).join("\n")}`;
  });
  return pairs.length > 0 ? { kind: "answer", text: pairs.join("\n") } : undefined;
}

function parseField(json: unknown, key: string): unknown {
  return dig(
    attempt(() => JSON.parse(`${json}`)),
    key,
  );
}

/** Gathers what a transcript shows of a conversation, turn by turn, in bounded time. */
import type { Recollection, UserInput } from "../../core/compaction.ts";
import { UserError } from "../../lib/errors.ts";
import { forEachRow } from "../../lib/json-lines.ts";
import { printable } from "../../lib/text.ts";
import type { Fields } from "../../lib/values.ts";

/** The time limit for a scan. A client gives the hook five seconds. */
const MAX_MILLISECONDS = 3500;
/** A longer input is not kept, since no client passes on a longer text from a hook. */
const MAX_INPUT_CHARACTERS = 10_000;
/** The most that is repeated of the agent's own words: a command, or a question. */
const MAX_AGENT_CHARACTERS = 300;

/** Marks a place where the user may have said something that cannot be quoted. Nothing before it is quoted either. */
export const GAP = { kind: "gap" } as const;
export type RecalledInput = UserInput | typeof GAP;

/** A message from the user's side and what followed it. After a rewind, two turns have one parent. */
export interface RecalledTurn {
  parent: RecalledTurn | undefined;
  inputs: RecalledInput[];
  changedFiles: string[];
  /** The turn's last command, if that failed and neither the user nor the agent's answer has followed it. */
  failingCommand?: string;
  /** The question with which the agent's latest reply ended. */
  question?: string;
}

export function startTurn(parent?: RecalledTurn): RecalledTurn {
  return { parent, inputs: [], changedFiles: [], question: parent?.question };
}

export function noteInput(turn: RecalledTurn, input: RecalledInput): void {
  if (input.kind === "interruption" && turn.inputs.at(-1)?.kind === "interruption") return;
  const isTooLong = "text" in input && (input.text?.length ?? 0) > MAX_INPUT_CHARACTERS;
  // A queued message was written before the user could see the reply.
  if (input.kind === "message" && !input.isQueued) input.question = turn.question;
  turn.inputs.push(isTooLong ? GAP : input);
  turn.failingCommand = undefined;
  if (input.kind !== "command") turn.question = undefined;
}

/** Keeps a reply's last paragraph if it asks a question, since the user's "yes" means nothing without it. */
export function noteReply(turn: RecalledTurn, text: string): void {
  const ending =
    text
      .trim()
      .split(/\n\s*\n/)
      .at(-1) ?? "";
  turn.question = ending.length <= MAX_AGENT_CHARACTERS && /[?？؟]/.test(ending) ? ending : undefined;
}

export function noteCommand(turn: RecalledTurn, command: string, failed: boolean): void {
  turn.failingCommand = failed ? abridgeCall(command) : undefined;
}

/** Shortens one of the agent's calls to a single line. */
export function abridgeCall(call: string): string {
  const cut = call.length > MAX_AGENT_CHARACTERS ? " […]" : "";
  return printable(call.slice(0, MAX_AGENT_CHARACTERS).toWellFormed()) + cut;
}

/**
 * Visits the rows that hold one of `marks`. `followsDamage` says that the previous line could not be read. It throws if
 * time runs out, since a transcript's start alone does not show what the user later took back.
 */
export function scanTranscript(
  path: string,
  marks: string[],
  visit: (row: Fields, followsDamage: boolean) => void,
): void {
  const deadline = performance.now() + MAX_MILLISECONDS;
  let isDamaged = false;
  forEachRow(path, marks, (row) => {
    if (performance.now() > deadline) throw new UserError("the transcript is too long to carry anything over");
    if (row) visit(row, isDamaged);
    isDamaged = !row;
    return true;
  });
}

/** What happened on the branch that ends in this turn. */
export function recallBranch(last: RecalledTurn): Recollection {
  const turns: RecalledTurn[] = [];
  for (let turn: RecalledTurn | undefined = last; turn; turn = turn.parent) turns.push(turn);
  turns.reverse();
  const inputs = turns.flatMap((turn) => turn.inputs);
  return {
    inputs: inputs.slice(inputs.lastIndexOf(GAP) + 1) as UserInput[],
    changedFiles: turns.flatMap(({ changedFiles }) => changedFiles),
    failingCommand: last.failingCommand,
  };
}

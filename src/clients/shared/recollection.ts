/** Gathers what a transcript shows of a conversation, turn by turn, in bounded time and memory. */
import type { Recollection } from "../../core/compaction.ts";
import { UserError } from "../../lib/errors.ts";
import { eachRow } from "../../lib/json-lines.ts";
import type { Fields } from "../../lib/values.ts";

/** A client gives the hook five seconds. */
const MAX_MILLISECONDS = 3500;
/** Instructions stand before or after what was pasted, so this much is kept of each end of a long prompt. */
const END_CHARACTERS = { usual: 32_000, scarce: 500 };
/** Past this much text in all, prompts are cut to the scarce length. */
const MAX_HELD_CHARACTERS = 4_000_000;

/** A message from the user's side and what the agent did about it. After a rewind, two turns have one parent. */
export interface RecalledTurn {
  parent: RecalledTurn | undefined;
  /** Empty where the message is not the user's own. */
  prompt: string;
  changedFiles: string[];
  /** Whether each command failed when it was last run, in the order of those runs. */
  failures: Map<string, boolean>;
}

export class TurnTree {
  private heldCharacters = 0;

  startTurn(parent: RecalledTurn | undefined, text: string): RecalledTurn {
    const end = END_CHARACTERS[this.heldCharacters < MAX_HELD_CHARACTERS ? "usual" : "scarce"];
    // The copy lets go of the whole text, which a slice would keep alive.
    const prompt = text.length > 2 * end ? Buffer.from(`${text.slice(0, end)}\n[…]\n${text.slice(-end)}`) : text;
    this.heldCharacters += prompt.length;
    return { parent, prompt: `${prompt}`, changedFiles: [], failures: new Map() };
  }
}

export function noteCommand({ failures }: RecalledTurn, command: string, failed: boolean): void {
  failures.delete(command);
  failures.set(command, failed);
}

/** It throws if time runs out, since a transcript's start alone does not show what the user later took back. */
export function scanTranscript(path: string, marks: string[], visit: (row: Fields) => void): void {
  const deadline = performance.now() + MAX_MILLISECONDS;
  eachRow(path, marks, (row) => {
    if (performance.now() > deadline) throw new UserError("the transcript is too long to carry anything over");
    if (row) visit(row);
    return true;
  });
}

/** What happened on the branch that ends in this turn. */
export function recallBranch(last: RecalledTurn | undefined): Recollection {
  const turns: RecalledTurn[] = [];
  for (let turn = last; turn; turn = turn.parent) turns.push(turn);
  turns.reverse();
  const runs = turns.flatMap(({ failures }) => [...failures]);
  const latest = new Map(runs);
  return {
    prompts: turns.map(({ prompt }) => prompt).filter(Boolean),
    changedFiles: turns.flatMap(({ changedFiles }) => changedFiles),
    failingCommand: runs.findLast(([command]) => latest.get(command))?.[0],
  };
}

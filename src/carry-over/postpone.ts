/**
 * After a compaction that the user asked for, the carry-over waits for the next prompt. Until the client has logged
 * that compaction, its transcript does not show whether the user rewound just before it. A file marks each phase.
 */
import { existsSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { HookContext } from "../core/lever.ts";
import { attempt } from "../lib/errors.ts";
import { appendToJournal } from "../lib/journal.ts";
import { overwriteState } from "../store/state.ts";
import { WAIT_FILE } from "./events.ts";

type Phase = "compacting" | "compacted" | "carried";

/** A client starts all of an event's hooks together, and none of ours runs for longer than this. */
const SAME_EVENT_MILLISECONDS = 10_000;

/** Creates the marker file for a phase, and returns whether that worked. */
export function markPhase(context: HookContext, phase: Phase): boolean {
  const path = locateMark(context, phase);
  if (path) attempt(() => overwriteState(path, "\n", WAIT_FILE));
  return path !== undefined && existsSync(path);
}

/** Removes a phase's marker file, and returns whether it was there and its compaction has not been undone. */
export function endPhase(context: HookContext, phase: Phase): boolean {
  const path = locateMark(context, phase);
  // Of two calls that try at once, only one can delete the marker file.
  if (!path || !existsSync(path) || !attempt(() => unlinkSync(path) ?? true)) return false;
  return !(context.event.kind === "prompt" && context.event.isCompactionUndone);
}

/**
 * The hook can be registered twice, as by a person and by their organisation. This is true for only the first of the
 * calls that follow one compaction, or for all if nothing can be stored. Compactions are told apart by their number, or
 * else by the end of the phase as the next one starts.
 */
export function claimCarryOver(context: HookContext, compactions: number | undefined): boolean {
  const path = locateMark(context, "carried");
  const earlier = (path && attempt(() => appendToJournal(path, { compactions }).slice(0, -1))) || [];
  return !earlier.some((call) => call.compactions === compactions && Date.now() - call.time < SAME_EVENT_MILLISECONDS);
}

function locateMark({ project: { stateDir }, event: { conversation } }: HookContext, phase: Phase): string | undefined {
  return stateDir && conversation ? join(stateDir, `${conversation}.${phase}`) : undefined;
}

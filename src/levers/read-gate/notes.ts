/** What the gate notes about tool calls, and how it gets that back from the ledger. */
import type { ContextItem, Thread } from "../../core/ledger.ts";
import type { Amount } from "../../lib/stream/measure.ts";
import type { ShellRead } from "../../shell/classify.ts";
import { readGate } from "./lever.ts";
import type { Remedy } from "./mode.ts";

export type GateNote = ReadNote | HoldNote | SpawnNote | TouchNote;

export interface ReadNote extends Amount, Partial<Omit<ShellRead, "paths">> {
  kind: "read";
  via: "file" | "shell";
  paths: string[];
}

/** A note that the model got our denial or outline in place of these files. */
export interface HoldNote {
  kind: "hold";
  remedy: Remedy;
  paths: string[];
}

/** A note that a worker was started, and was told of these held-back files. */
interface SpawnNote {
  kind: "spawn";
  id: string;
  agent: string;
  paths: string[];
}

interface TouchNote {
  kind: "edit" | "search";
  paths: string[];
}

/** A note with its position: `step` is the index of the step that made the call, and `item` is the call's result. */
export type PastCall<Note = GateNote> = Note & { step: number; item: ContextItem };

/** The calls are cached, since a forecast asks for a thread's calls once for each setting that it tries. */
const callsByThread = new WeakMap<Thread, PastCall[]>();

/** The noted calls of a main thread, in order. A worker's reads are never held back. */
export function listCalls(thread: Thread): PastCall[] {
  return callsByThread.getOrInsertComputed(thread, collectCalls);
}

function collectCalls({ actor, steps }: Thread): PastCall[] {
  const calls: PastCall[] = [];
  for (const [step, { added }] of actor === "parent" ? steps.entries() : []) {
    for (const item of added) {
      const note = item.notes?.[readGate.id] as GateNote | undefined;
      if (!note) continue;
      // Codex logs a command's own output before the outline that the model got in its place.
      const isReplaced = (call: PastCall): boolean =>
        call.step === step && call.kind === "read" && call.item.characters > item.characters && shareFile(call, note);
      const replaced = note.kind === "hold" && note.remedy === "outline" ? calls.findLastIndex(isReplaced) : -1;
      if (replaced >= 0) calls.splice(replaced, 1);
      calls.push({ ...note, step, item });
    }
  }
  return calls;
}

export function shareFile(one: GateNote, other: GateNote): boolean {
  return one.paths.some((path) => other.paths.includes(path));
}

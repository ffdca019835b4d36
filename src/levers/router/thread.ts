/** A thread's state, as a journal of enums, counters and hashes, so that parallel spawns agree on who has a task. */
import { appendToJournal, readJournal, type Stamped } from "../../lib/journal.ts";
import type { LastTurn } from "./assess.ts";
import type { Child } from "./decide.ts";
import type { Route, TierChoice, WorkKind } from "./terms.ts";

export type Assignment = Omit<Child, "label"> & { name: string; wasteful?: boolean };

/** The decision for one turn. It is stored so that it can be repeated after a compaction. */
export interface TurnDecision {
  route: Route;
  work?: WorkKind;
  profile?: TierChoice;
  budget: number;
  assignments: Assignment[];
}

export type CounterName = "retry_escalations" | "sensitivity_denials" | "fallbacks";
export type Refusal = "stale" | "reused" | "over_budget";

/** `key` is the same for two registrations of the hook that get one event. `turn` is the client's id, hashed. */
export type ThreadEntry = { key: string } & (
  | { kind: "prompt" | "notice"; turn: string | undefined }
  | {
      kind: "decision";
      prompt: string;
      decided: TurnDecision;
      counts: CounterName[];
      lastTurn?: LastTurn;
      told?: string[];
    }
  | { kind: "context"; told: string[] }
  | { kind: "spawn"; turn: string | undefined; name: string | undefined }
  | { kind: "count"; counter: CounterName }
  | { kind: "once" }
);

export interface RouterState {
  counters: Record<CounterName, number>;
  lastRoute?: Route;
  lastTurn?: LastTurn;
  /** Hashes of the advice that is still in the model's context. */
  told?: string[];
  /** The current turn's decision. */
  turn?: TurnDecision;
  /** The task names that the thread has used. */
  spawned: string[];
  time: number;
}

/** The thread as it stood once an entry was added, and what became of that entry. */
export interface EntryResult extends RouterState {
  duplicate: boolean;
  /** This is set when a spawn may not go ahead. */
  refusal?: Refusal;
}

interface JournalState extends EntryResult {
  prompt?: string;
  turnIds: unknown[];
  keys: Map<string, Refusal | undefined>;
}

/** Throws unless the entry was stored and read back. */
export function appendToThread(path: string, entry: ThreadEntry, ttlMinutes: number): EntryResult {
  return replayThread(appendToJournal(path, entry), ttlMinutes);
}

/** Writes nothing. Undefined if there is no state, or it has expired. */
export function readThread(path: string, ttlMinutes: number): RouterState | undefined {
  const thread = replayThread(readJournal(path), ttlMinutes);
  return Date.now() - thread.time > ttlMinutes * 60_000 ? undefined : thread;
}

/** Returns the current turn's assignments that no child has been started for. */
export function listOpenAssignments({ turn, spawned }: RouterState): Assignment[] {
  return turn?.assignments.filter(({ name }) => !spawned.includes(name)) ?? [];
}

function replayThread(entries: Stamped<ThreadEntry>[], ttlMinutes: number): EntryResult {
  let state = createThread();
  for (const entry of entries) {
    if (entry.time - state.time > ttlMinutes * 60_000) state = createThread();
    state.time = entry.time;
    state.duplicate = entry.kind === "prompt" ? entry.key === state.prompt : state.keys.has(entry.key);
    state.refusal = state.duplicate ? state.keys.get(entry.key) : applyEntry(state, entry);
    state.keys.set(entry.key, state.refusal);
  }
  return state;
}

function createThread(): JournalState {
  const counters = { retry_escalations: 0, sensitivity_denials: 0, fallbacks: 0 };
  return { counters, spawned: [], time: 0, duplicate: false, turnIds: [], keys: new Map() };
}

function applyEntry(state: JournalState, entry: ThreadEntry): Refusal | undefined {
  switch (entry.kind) {
    case "prompt":
      Object.assign(state, { prompt: entry.key, turnIds: [entry.turn], turn: undefined, spawned: [] });
      break;
    // A background child's result arrives as a prompt with an id of its own, but the user's turn goes on.
    case "notice":
      state.turnIds.push(entry.turn);
      break;
    case "decision":
      for (const counter of entry.counts) state.counters[counter]++;
      if (entry.decided.route !== "passthrough") state.lastRoute = entry.decided.route;
      if (entry.prompt === state.prompt) state.turn = entry.decided;
      state.lastTurn = entry.lastTurn ?? state.lastTurn;
      state.told = entry.told ?? state.told;
      break;
    case "context":
      state.told = entry.told;
      break;
    case "count":
      state.counters[entry.counter]++;
      break;
    case "spawn":
      return entry.name ? claimSpawn(state, entry.name, entry.turn) : "stale";
  }
  return undefined;
}

function claimSpawn(
  { turn, turnIds, spawned }: JournalState,
  name: string,
  turnId: string | undefined,
): Refusal | undefined {
  const isThisTurn = !turnId || !turnIds[0] || turnIds.includes(turnId);
  if (!isThisTurn || !turn?.assignments.some((assignment) => assignment.name === name)) return "stale";
  if (spawned.includes(name)) return "reused";
  if (spawned.length >= turn.budget) return "over_budget";
  spawned.push(name);
  return undefined;
}

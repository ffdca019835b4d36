/** A client's hooks: how its payloads are read, how replies are written, and what its tools really deliver. */
import type { Env, Fields } from "../lib/values.ts";
import type { Call, FileRequest, ShellRequest, SpawnRequest, ToolResult, Window } from "./event.ts";
import type { Tokens } from "./prices.ts";
import type { Delivery, SizedReading } from "./reading.ts";

export interface Hooks {
  /** The variable in which the client gives its hooks the folder that it was started in. */
  projectVariable?: string;
  /** The payload's key for the id of the user's turn. */
  turnKey?: string;
  /** The type of the subagent that starts with its parent's context. */
  forkAgent?: string;
  /** Its read tool numbers the lines. */
  numbersLines?: boolean;
  /** The requests that it takes to wait for a worker, after the one that starts it. */
  waitRequests?: number;
  /** Absent where payloads name no transcript, so that a hook knows neither the model nor the context's size. */
  transcript?: TranscriptFormat;
  spawns?: Spawns;
  /** The running version, from the environment that the client gives its hooks. */
  runningVersion?(env: Env): string | undefined;
  /** Whether a payload is this client's, although it came through another client's hook entry. */
  recognises?(payload: Fields): boolean;
  /** Why no read can be held back on this version, if it cannot. */
  redirectObstacle?(version: string | undefined): string | undefined;
  /** Why a result cannot be outlined on this version, if it cannot. */
  outlineObstacle?(version: string | undefined): string | undefined;
  /** Where there is another hook that sees a read's result. It loads and reads much, so only oversized reads ask. */
  findOtherHook?(search: HookSearch): Promise<string | undefined>;
  /** Whether a call of its shell tool runs in PowerShell, where the tool's name does not say. */
  runsPowerShell?(command: string, cwd: string): boolean;
  callId(payload: Fields): string | undefined;
  /** The lines that its read tool's arguments ask for. Undefined for a range that it would reject. */
  window(input: Fields): Window | undefined;
  /** What the model would get of a read, after the client's own limits. */
  deliver(call: Call, reading: SizedReading, env: Env): Delivery;
  /** Undefined unless the call succeeded and gave text that can be replaced. */
  resultOf?(response: unknown, request: FileRequest | ShellRequest): ToolResult | undefined;
  /** The call, as a hook sees it, with which this client reads a window of a file. */
  readCall(path: string, window: Window): ToolCall;
  /** A ranged read, spelt out for the model in its own tools' names. */
  rangedCall(path: string, first: number, count: number): string;
  /** A call that runs a PowerShell command, spelt out in the same way. */
  powerShellCall?(command: string): string;
  /** A call to the worker, spelt out in the same way. */
  workerCall(agent: string, prompt: string, taskName: string): string;
  /** The reply that blocks a call, and tells the model why. */
  deny(reason: string): Fields;
}

/** How a client starts subagents, where a hook can choose their model. */
export interface Spawns {
  /** Undefined for a call that starts no subagent. `tool` is in lower case. */
  parse(tool: string, input: Fields): SpawnRequest | undefined;
  /** The reply that starts the subagent on this model. */
  assignModel(input: Fields, model: string, effort: string | undefined): Fields;
}

export interface ToolCall {
  tool: string;
  input: Fields;
}

/** What a hook takes from the end of a client's transcript, a row at a time. */
export interface TranscriptFormat {
  /** Text that every row with usage has. */
  usageMark: string;
  /** The usage of a request of the main conversation. */
  tokensOf(row: Fields): Tokens | undefined;
  /** The model of a row with usage, where payloads name none. */
  modelOf?(row: Fields): string | undefined;
  /** The type or subtype of the row that marks a compaction. */
  compactionType: string;
  /** How long the provider keeps a cache, where usage does not show that. */
  cacheMilliseconds?: number;
  editedPaths(row: Fields): unknown[];
  /** The hook is not called for edits, so they are looked for past the last request too. */
  onlyRecordOfEdits?: boolean;
}

export type ReadKind = "file" | "shell";

export const READ_KINDS: ReadKind[] = ["file", "shell"];

export interface HookSearch {
  root: string;
  cwd: string;
  env: Env;
  kinds: ReadKind[];
}

/** A client's hooks: how its payloads are read, how replies are written, and what its tools really deliver. */
import type { Env, Fields } from "../lib/values.ts";
import type { FileRequest, ShellRequest, SpawnRequest, ToolResult, Window } from "./event.ts";
import type { LimitReading } from "./limits.ts";
import type { Tokens } from "./prices.ts";
import type { ToolTable } from "./tool-requests.ts";

export interface Hooks {
  /**
   * The tools that the client's payloads can name: its own first, and then those that it borrows from other clients.
   */
  tools: ToolTable[];
  /** The variable in which the client gives its hooks the folder that it was started in. */
  projectVariable?: string;
  /** The payload's key for the id of the user's turn. */
  turnKey?: string;
  /** The type of the subagent that starts with its parent's context. */
  forkAgent?: string;
  /** The requests that the client spends on waiting for a subagent, after the request that starts it. */
  waitRequests?: number;
  /** Absent where payloads name no transcript, so that a hook knows neither the model nor the context's size. */
  transcript?: TranscriptFormat;
  /** For a client that logs a subscription's limits: the latest readings in a transcript. */
  findLimits?(transcript: string | undefined): Promise<LimitReading[]>;
  spawns?: Spawns;
  /** The running version, from the environment that the client gives its hooks. */
  runningVersion?(env: Env): string | undefined;
  /** Whether a payload is this client's, although it came through another client's hook entry. */
  recognises?(payload: Fields): boolean;
  /** Whether a call of the shell tool runs in PowerShell, where the tool's name does not say. */
  runsPowerShell?(command: string, cwd: string): boolean;
  callId(payload: Fields): string | undefined;
  /**
   * Returns the lines that the read tool's arguments ask for, or undefined for a range that the client would reject.
   */
  window(input: Fields): Window | undefined;
  /** Extracts a call's result. Returns undefined unless the call succeeded and gave text that can be replaced. */
  resultOf?(response: unknown, request: FileRequest | ShellRequest): ToolResult | undefined;
  /** The call, as a hook sees it, with which this client reads a window of a file. */
  readCall(path: string, window: Window): ToolInvocation;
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

export interface ToolInvocation {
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
  /**
   * For a client whose cache lifetime runs from a request's start: finds the id that all rows of one answer share, and
   * recognises the input rows that start a request.
   */
  turns?: { identifyAnswer(row: Fields): unknown; isInput(row: Fields): boolean };
  /** The type or subtype of the row that marks a compaction. */
  compactionType: string;
  /** How long the provider keeps a cache, where usage does not show that. */
  cacheMilliseconds?: number;
  editedPaths(row: Fields): unknown[];
  /** The hook is not called for edits, so the transcript is searched for them beyond the last request too. */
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

import type { HookSearch } from "../clients/other-hooks.ts";
import type { SizedReading } from "../levers/read-gate/classify.ts";
import type { Amount } from "../lib/stream/measure.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Tokens } from "./prices.ts";

/** A tool call that the hook cares about, in the same terms whichever client made it. */
export interface Call {
  tool: string;
  input: Fields;
  request: FileRequest | ShellRequest | SearchRequest | EditRequest | { kind: "discovery" };
  /** The files whose whole content it is about to replace, as the call names them. */
  overwrites: string[];
  cwd: string;
  /** Hashed. */
  conversation: string | undefined;
  callId: string | undefined;
  /** Only subagents have one. */
  agentId: string | undefined;
  agentType: string | undefined;
  model: string | undefined;
  transcript: string | undefined;
  /** Set once the call has run. */
  result: ToolResult | undefined;
}

/** The text that a call is about to give the model, without the client's own remarks. */
export interface ToolResult {
  text: string;
  /** If the client cut out the middle, what follows the cut. `text` is what comes before it. */
  tail?: string;
  /** The line at which a file read starts, if the client says. */
  firstLine?: number;
  /** The shell command as it would be run from the payload's folder, if that differs. */
  command?: string;
  /** The reply that gives the model another text in its place. */
  replace(text: string): Fields;
}

export interface FileRequest {
  kind: "file";
  path: string;
  /** Undefined when the client would reject the range. */
  window: Window | undefined;
}

export interface Window {
  /** 1-based. */
  first: number;
  /** Undefined when the call gives no limit. */
  count?: number;
}

export interface ShellRequest {
  kind: "shell";
  command: string;
}

export interface SearchRequest {
  kind: "search";
  scope: string | undefined;
  mode: "content" | "count" | "files_with_matches" | undefined;
  multiline: boolean;
  /** The most lines that the call's own limit allows, context included. */
  maxLines: number | undefined;
}

export interface EditRequest {
  kind: "edit";
  paths: string[];
}

/** What the cost gate takes from a client's transcript, a row at a time. */
export interface TranscriptTail {
  /** Text that every row with usage has. */
  usageMark: string;
  /** The usage of a request of the main conversation. */
  tokensOf(row: Fields): Tokens | undefined;
  editedPaths(row: Fields): unknown[];
  /** The hook is not called for edits, so they are looked for past the last request too. */
  onlyRecordOfEdits?: boolean;
}

/** A built-in agent that explores on the parent's model. */
export interface DiscoveryAgent {
  /** Whether a call starts it and names no model. */
  isStartedBy(tool: string, input: Fields): boolean;
  /** The reply that moves it to a model. Undefined for a model that a call cannot name. */
  moveTo(model: string, input: Fields): Fields | undefined;
}

/** What the model gets after the client's own limits. */
export interface Delivery extends Amount {
  /** The limit that applies, in words. The amounts are then estimates. */
  cap?: string;
  /** The model gets an error or a short preview in place of the text. */
  stub?: boolean;
}

export interface ToolCall {
  tool: string;
  input: Fields;
}

/** All that the hook knows about a client. It loads on every call, so what only commands need is in `Lifecycle`. */
export interface Adapter {
  id: string;
  name: string;
  /** The value of `--platform` in its hook entry. */
  platform: string;
  modelKey: "worker_model" | "worker_model_claude" | "worker_model_copilot" | "worker_model_codex";
  defaultModel: string;
  /** Its short names for models. */
  aliases?: Record<string, string>;
  /** Its read tool numbers the lines. */
  numbersLines?: boolean;
  /** The requests that it takes to wait for a worker, after the one that starts it. */
  waitRequests?: number;
  transcript?: TranscriptTail;
  discovery?: DiscoveryAgent;
  /** The type of the subagent that starts with its parent's context. */
  forkAgent?: string;
  /** The variable in which the client gives its hooks the folder that it was started in. */
  projectVariable?: string;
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
  callId(payload: Fields): string | undefined;
  /** The lines that its read tool's arguments ask for. */
  window(input: Fields): Window | undefined;
  deliver(call: Call, reading: SizedReading, env: Env): Delivery;
  /** Undefined unless the call succeeded and gave text that can be replaced. */
  resultOf?(response: unknown, request: FileRequest | ShellRequest): ToolResult | undefined;
  /** The call, as a hook sees it, with which this client reads a window of a file. */
  readCall(path: string, window: Window): ToolCall;
  /** The next two are written for the model, in its own tools' names. */
  rangedCall(path: string, first: number, count: number): string;
  workerCall(agent: string, prompt: string, taskName: string): string;
  deny(reason: string): Fields;
}

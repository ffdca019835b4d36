/** What a client tells the hook and what the hook answers, in terms that are the same for every client. */
import type { Fields } from "../lib/values.ts";

export type HookEvent = Call | PromptEvent | SessionEvent;

/** What every event says about the conversation that it happens in. */
export interface EventOrigin {
  /** The client's own name for the event, which some replies must repeat. */
  name: string;
  cwd: string;
  /** The hash of the client's session id. */
  conversation: string | undefined;
  /** The client's id for the user's current turn. */
  turnId: string | undefined;
  /** Only a subagent has an id. A main conversation that was started as an agent has a type alone. */
  agentId: string | undefined;
  agentType: string | undefined;
  model: string | undefined;
  /** The path of the client's log of this conversation. */
  transcript: string | undefined;
}

export interface PromptEvent extends EventOrigin {
  kind: "prompt";
  prompt: string;
}

/** A session starts or ends. */
export interface SessionEvent extends EventOrigin {
  kind: "session";
  /** The client's word for why, such as `startup`, `resume`, `clear` or `compact`. */
  cause: string | undefined;
}

/** A tool call, before it runs or, with a `result`, after. */
export interface Call extends EventOrigin {
  kind: "tool";
  tool: string;
  input: Fields;
  request: ToolRequest;
  /** The files whose whole content it is about to replace, as the call names them. */
  overwrites: string[];
  /** Two registrations of the hook see the same id for one call. */
  callId: string | undefined;
  result: ToolResult | undefined;
}

export type ToolRequest = FileRequest | ShellRequest | SearchRequest | EditRequest | SpawnRequest;

/** A call that starts a subagent. */
export interface SpawnRequest {
  kind: "spawn";
  /** The text that starts with the subagent's task name, if it has one. */
  label: string;
  message: string;
  /** It starts the client's built-in agent for exploring, and leaves that on the parent's model. */
  explores?: boolean;
  /** An argument that would override any model that we assign. */
  conflict?: string;
}

/** What a lever wants done about an event. Nothing can approve a call, as that would skip the user's own prompt. */
export type Effect =
  | { kind: "deny"; reason: string }
  | { kind: "replace_result"; text: string }
  | { kind: "assign_model"; model: string; effort?: string }
  | { kind: "tell"; toModel?: string; toUser?: string };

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

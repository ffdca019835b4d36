/** What a client tells the hook and what the hook answers, in terms that are the same for every client. */
import type { Fields } from "../lib/values.ts";
import type { ConversationState } from "./conversation-state.ts";
import type { Tokens } from "./prices.ts";

export type HookEvent = Call | PromptEvent | SessionEvent | CompactionEvent | ModEvent;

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
  /** The user has rewound to before the latest compaction. Only a mod can tell. */
  isCompactionUndone?: boolean;
}

/** A session starts or ends. */
export interface SessionEvent extends EventOrigin {
  kind: "session";
  /** The client's word for the cause, such as `startup`, `resume`, `clear` or `compact`. */
  cause: string | undefined;
}

/** The client is about to ask for a summary of the conversation. */
export interface CompactionEvent extends EventOrigin {
  kind: "compaction";
  /** The user asked for the compaction. */
  isManual: boolean;
}

/** An event that only a mod can send: our code, running inside the client. Each is about the main thread. */
export type ModEvent = EventOrigin & ModFacts;

/** The version of the facts and effects that pass between a mod and the binary. */
export const MOD_PROTOCOL = 1;

export type ModFacts = (OpenFacts | RequestFacts | IdleFacts | LimitFacts) & {
  /** A person is at the client's own prompt, in a terminal, and sees what the mod shows. */
  interactive: boolean;
  /** A person writes the prompts in an app that runs the client, such as an editor. */
  inApp?: boolean;
  state: ConversationState;
};

/**
 * A conversation is new or resumed, and has sent nothing yet. The mod sends `request` and `idle` events only after a
 * `follow` effect. It repeats this event when the model changes, and then applies only `set_variables`.
 */
export interface OpenFacts {
  kind: "open";
  /** The next request goes to this model, or alias, while the conversation stays set to `state.model`. */
  requestModel?: string;
}

/** An answer, to the main thread or to a subagent, has changed `state.limits`. Only a subscription has those. */
export interface LimitFacts {
  kind: "limits";
}

/**
 * A request is about to be sent: the first of a turn, or the first after a tool has failed or a `steer` has expired.
 */
export interface RequestFacts {
  kind: "request";
  /** The turn's prompt, which is empty for a turn that the user did not type. */
  prompt: string;
  /** The request's place in its turn, from 0. */
  index: number;
  /** The effort that the client would ask for. Its model is `state.model`. */
  effort: string | undefined;
  /** What the user has picked by hand since the client started. */
  chosen: { model: boolean; effort: boolean };
  /** What the user has picked by hand since the last `request` event. */
  justChosen: { model: boolean; effort: boolean };
  /** The client would drop a `nudge`, so this turn must end on the effort that it starts with. */
  cannotNudge?: boolean;
  /** The input tokens of the turn's latest request. */
  sentTokens?: number;
  /** The turn's failed tool calls, oldest first, each with the start of its error. */
  failures: { tool: string; error: string }[];
}

/** The conversation is waiting: for the user's next prompt or, inside a turn, for a tool. */
export interface IdleFacts {
  kind: "idle";
  /** What has just happened: a turn ended, the time of a `wake` came, or a ping or a compaction returned. */
  after: "turn" | "wake" | "ping" | "compaction";
  /** A tool is running, or waits for approval. The first event of such a pause is a `wake`, after a short delay. */
  inTurn?: boolean;
  /** When the pause began, in milliseconds since the epoch. */
  since: number;
  /** The number of pings sent since the pause began. */
  pings: number;
  /** The latest ping. The client gives 0 for a token count that it does not know. */
  ping?: { answered: boolean; model?: string; tokens?: Tokens };
  /** The model, effort or speed has changed since the latest request, so the next request uses another cache. */
  isSwitched?: boolean;
  /** What the pause is waiting for. It is known only after a `wake` between turns, where `compaction` is followed. */
  pending?: Pending;
  /** The context's size after the latest compaction, or before it if the compaction failed or changed little. */
  compactedTokens?: number;
  /** The compaction that was just asked for, with the time at which it began and the size of the context then. */
  compaction?: { isDone: boolean; time: number; contextTokens?: number; tokens?: Tokens };
}

/** `unfinished` is a turn that was interrupted or failed, and `dialog` is an approval or any other dialog. */
export type Pending = "nothing" | "unfinished" | "question" | "typing" | "dialog" | "background";

export function isModEvent(event: HookEvent): event is ModEvent {
  return event.kind === "open" || event.kind === "request" || event.kind === "idle" || event.kind === "limits";
}

/** A tool call, before it runs or, with a `result`, after. */
export interface Call extends EventOrigin {
  kind: "tool";
  tool: string;
  input: Fields;
  request: ToolRequest;
  /** The files whose whole content the call is about to replace, as the call names them. */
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
  /** The call starts the client's built-in agent for exploring, and leaves that agent on the parent's model. */
  explores?: boolean;
  /** An argument that would override any model that we assign. */
  conflict?: string;
}

/** What a lever wants done about an event. Nothing can approve a call, as that would skip the user's own prompt. */
export type Effect =
  | { kind: "deny"; reason: string }
  | { kind: "replace_result"; text: string }
  | { kind: "assign_model"; model: string; effort?: string }
  | { kind: "tell"; toModel?: string; toUser?: string }
  /** On `prompt`: do not send the prompt, and show the user why. */
  | { kind: "hold_prompt"; reason: string }
  /** On `compaction`: add this to the request for the summary. */
  | { kind: "brief_summariser"; text: string }
  | ModEffect;

/** The effects that only a mod can apply. A mod also shows the `toUser` of a `tell`. */
export type ModEffect =
  /** On `open`: send these events too. `tool_wait` stands for `idle` inside a turn, and `compaction` adds `pending`. */
  | { kind: "follow"; events: ("request" | "idle" | "tool_wait" | "compaction")[] }
  /** On `open`: give the client these variables, for this conversation alone. */
  | { kind: "set_variables"; values: Record<string, string> }
  /** On `open`: keep these tools out of the prefix until the model asks for them. */
  | { kind: "defer_tools"; tools: string[] }
  /** On `open`: list these by name alone. A server's tools and instructions come when the model asks for them. */
  | { kind: "shorten_listings"; skills: string[]; agents: string[]; servers: string[] }
  /**
   * On `request`: use this model and effort until the turn ends or the next `request` event is answered. That event
   * also comes once a request has sent more than `untilTokens`. `nudge` is input to send first, since the client may
   * not change the effort without new input.
   */
  | { kind: "steer"; model?: string; effort?: string; untilTokens?: number; nudge?: string }
  /** On `idle`: send `idle` again at this time, unless a turn starts. Another lever may ask for an earlier one. */
  | { kind: "wake"; at: number }
  /** On `idle` after a `wake`: read the cached context with one billed request, which the conversation never sees. */
  | { kind: "ping" }
  /**
   * On `idle` after a `wake` between turns: compact the conversation. If a lever also asks for a ping, only the ping is
   * sent.
   */
  | { kind: "compact" }
  /** On `idle`: keep this row of text under the prompt. */
  | { kind: "show_row"; text: string };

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
  /** The first line, counted from 1. */
  first: number;
  /** Undefined when the call gives no limit. */
  count?: number;
}

export interface ShellRequest {
  kind: "shell";
  command: string;
  /** The command is for PowerShell. By default it is for a POSIX shell. */
  isPowerShell?: boolean;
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

/** The part of Claude Code's interface for mods that ours uses. Every hook is handed the engine, as `$`. */

export interface Engine {
  plugin: { root: string };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    root(): Promise<string>;
    model(): Promise<string>;
    messages(): Promise<{ text: string; toolUses: { tool: string; result?: TaskResult }[] }[]>;
    /** The rows that were appended under this name. */
    messages(filter: { name: string }): Promise<{ data?: Record<string, string> }[]>;
    /** The context of the main thread or of a subagent, as it is sent. */
    messages(filter: { as: "api"; agentId?: string }): Promise<ApiMessage[] | { deny: string }>;
    append(row: { message: { type: "system"; name: string; content: []; data: unknown } }): Promise<{ deny?: string }>;
    version(): Promise<{ version: string }>;
    info(): Promise<SessionInfo>;
    /** Rejects while a turn runs, and outside a terminal. `skip` says that a hook has vetoed the compaction. */
    compact(): Promise<{ skip?: string; usage?: ModelUsage }>;
    usage(options?: { breakdown: "summary" }): Promise<SessionUsage>;
  };
  tool: { list(): Promise<{ name: string }[]> };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  process: {
    /** Rejects if the program cannot start or runs out of time. */
    run(
      argv: string[],
      options: { cwd: string; env: Record<string, string>; stdin: string; timeoutMs: number },
    ): Promise<{ exitCode: number; stdout: string }>;
  };
  prompt: { read(): Promise<{ text: string }> };
  clock: { now(): Promise<number>; after(milliseconds: number, act: () => unknown): Timer };
  model: { fork(request: { prompt: string; effort?: string }): Promise<{ isAnswered: boolean; usage?: ModelUsage }> };
  ui: { log(text: string): void; status(text: string | undefined): void };
}

interface SessionInfo {
  transcriptPath: string;
  promptId?: string;
  agentType?: string;
  platform?: string;
  /** A background agent makes the status `busy`, and a background shell does not. */
  state?: { status: "busy" | "waiting" | "idle" };
}

/** The ids by which tools' results name a background task. */
interface TaskResult {
  backgroundTaskId?: string;
  taskId?: string;
  task_id?: string;
}

export interface Timer {
  cancel(): void;
}

export interface SessionUsage {
  context: { tokens?: number; breakdown?: { autoCompactThreshold?: number } };
  cost?: { usd: number; hasUnknownPrice?: true };
  promptCache?: { ttl: "5m" | "1h"; expiresAt?: number };
  rateLimits: { kind: string; percentUsed: number; resetsAt?: string }[];
}

export interface ModelUsage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

/** One request to the model. Only a subagent's has an `agentId`. */
export interface ModelStep {
  turnId: string;
  index: number;
  model: string;
  effort?: string | number;
  agentId?: string;
}

export interface StepResult extends Pick<ModelStep, "turnId" | "index"> {
  answer: string;
  toolUses: unknown[];
  stopReason: string | null;
  usage: (ModelUsage & { model: string }) | null;
}

/** A row that is appended to a conversation as a `tool-result`. */
export interface ResultRow {
  origin: { tool?: string };
  agentId?: string;
  message: { content: { is_error?: boolean; content?: string | { text?: string }[] }[] };
}

export interface ApiMessage {
  role: string;
  content: unknown;
}

/** A message that the client adds for the model by itself, such as a listing. */
export interface Attachment {
  type: string;
  text: string;
  agentId?: string;
}

/** A tool call, or a permission check for one. A check that a plugin or a hook asks for has no `tool_use_id`. */
interface ToolCheck {
  tool: string;
  input?: { server?: unknown };
  tool_use_id?: string;
  agentId?: string;
}

/** The events that are hooked with a matcher, each with its input and its result. */
interface Matched {
  "prompt.attachment": [Attachment, object];
  "tool.call": [ToolCheck, { result?: { matches?: string[] }; context?: string[] }];
  "tool.check": [ToolCheck, { decision: "allow" | "ask" | "deny" }];
}

interface Inputs {
  "classic.UserPromptSubmit": { compaction_undone?: boolean };
  "classic.PreCompact": { agent_id?: string };
  "classic.Stop": { background_tasks?: unknown[] };
  "session.start": { isInteractive: boolean };
  "session.end": unknown;
  "tool.describe": { tool: string };
  "command.run": { command: string };
  "turn.start": { text: string; agentId?: string };
  "turn.complete": { agentId?: string; reason: "answer" | "aborted" | "refusal" | "error" };
}

type HandlerResult<Name> = Name extends "tool.describe" ? { description: string } : object;

/** Adds a hook. `next` runs the other plugins' hooks and then the client's own behaviour. */
export interface On {
  <Name extends keyof Inputs>(
    name: Name,
    hook: ($: Engine, e: Inputs[Name], next: (e: Inputs[Name]) => Promise<HandlerResult<Name>>) => Promise<object>,
  ): void;
  <Name extends keyof Matched>(
    name: Name,
    matcher: Record<string, string | RegExp>,
    hook: ($: Engine, e: Matched[Name][0], next: (e: Matched[Name][0]) => Promise<Matched[Name][1]>) => Promise<object>,
  ): void;
  (
    name: "session.append",
    matcher: { door: "tool-result" },
    hook: ($: Engine, e: ResultRow, next: (e: ResultRow) => Promise<object>) => Promise<object>,
  ): void;
  (
    name: "turn.step",
    hook: ($: Engine, e: ModelStep, next: (e: ModelStep) => AsyncGenerator<unknown, StepResult>) => AsyncGenerator,
  ): void;
}

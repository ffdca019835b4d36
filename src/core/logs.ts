/** A client's logs, read as events in terms that are the same for every client. The ledger is built from these. */
import type { Env, Fields } from "../lib/values.ts";
import type { LimitReading } from "./limits.ts";
import type { BillingTerms, Tokens } from "./prices.ts";
import type { Sender } from "./telemetry.ts";

/** One request to a model, in the same terms whichever client logged it. */
export interface UsageRecord {
  /** The same on every row of the request, and in every file that copies those rows. */
  id: string;
  /** The provider's id for the answer, where a log can repeat the answer under another `id`. */
  answerId?: string;
  /** When the answer was logged, in milliseconds since 1970. NaN if the row has no time. */
  time: number;
  /** When the request was sent, where the log shows that. A cache's lifetime runs from then. */
  sent?: number;
  model: string;
  tokens: Tokens;
  /** Any subagent is a worker. */
  actor: "parent" | "worker";
  /** A worker's agent, and the id of the call that started it, where the log says. */
  agent?: string;
  startedBy?: string;
  /** Tells apart the workers whose requests share a file. Each has a context of its own. */
  thread?: string;
  effort?: string;
  /** Absent for an ordinary turn. A request with a purpose is billed, but is not a step of the conversation. */
  purpose?: Purpose;
  /** How many requests an `unitemised` record stands for, where the log says. */
  requests?: number;
  /** The record holds the difference between a running total and the logged requests. */
  isRemainder?: boolean;
  /** Some of the token counts are our estimate, because the client did not log them. */
  isEstimated?: boolean;
  /** What made the request dearer or cheaper than its model's standard rates. */
  terms?: BillingTerms;
  /** The cost that the client logged for the request. It wins over any price. */
  billedUsd?: number;
  /** Why the request missed the cache, where the log shows that. */
  missReason?: MissReason;
  /** The cache lifetime that the client asked for. */
  cacheTtl?: "5m" | "1h";
}

/**
 * Our estimate of an answer's output is seldom over this many times the true count. A logged count that is further
 * below the estimate was written before the answer had finished.
 */
export const MOST_OUTPUT_ERROR = 2;

/** `unitemised` is spend that the log gives only as a total, so the record can stand for many requests. */
export type Purpose = "compaction" | "advisor" | "fallback" | "side" | "ping" | "unitemised";

export type MissReason = "idle" | "model_switch" | "prefix_changed" | "unknown";

/** Text that enters a context, other than a tool's result. Only its length is passed on. */
export interface ContextText {
  cause: "prefix" | "prompts" | "agent_text" | "compaction" | "other";
  /**
   * The kind of text, such as `system`, `tool`, `instructions`, `skill`, `agent`, `mcp_server`, `thinking` or
   * `summary`.
   */
  part: string;
  /** Tells apart several texts of one kind: a tool's or a skill's name, or a file's path. */
  name?: string;
  characters: number;
  /** The text replaces the context's earlier text of the same cause, part and name. By default it is added. */
  replaces?: boolean;
  /** A tool that is only named until the model loads it. */
  deferred?: boolean;
  /** A reply that leaves a question to the user open. */
  asks?: boolean;
}

/** What a tool does, whatever the client calls it. `load` brings a deferred tool into the context. */
export type ToolAction = "read" | "shell" | "edit" | "search" | "load";

/** A text, or only its length if it was not decoded. It is always a string if the caller set `wantsText`. */
export type SizedText = string | { length: number };

export interface ToolCall {
  id: string;
  tool: string;
  action?: ToolAction;
  /** The file that the call reads or the program that it runs, as filtered by `core/logged-names.ts`. */
  name?: string;
  input: Fields;
  cwd: string | undefined;
  /** Set if the call started a subagent. */
  agent?: string;
}

/** A finished tool call. */
export interface ToolUse<Text = SizedText> extends ToolCall {
  /** What the model got. */
  output: Text;
  /** The output without the client's line numbers and remarks, where the log has that. */
  text?: Text;
  failed?: boolean;
}

/** A client's own count of all that a conversation has spent. A resume or a fork carries on from it. */
export interface RunningTotal {
  /** The same in every log that repeats it. */
  id: string;
  /** When the count began, in milliseconds since 1970. A total that continues another has the same start time. */
  startTime: number;
  usd: number;
  /** The token counts by model, under the client's names for the models. */
  counts: Record<string, Tokens & { webSearches: number }>;
  /** The total was copied from another conversation's log. */
  isCopy?: boolean;
}

/** A `thread` is as in `UsageRecord`. Without one, an event belongs to the log's own context. */
export type LogEvent<Text = SizedText> =
  /**
   * The events that follow belong to this conversation. `remote` is a git URL. `lacksStart` says that the log's first
   * rows are lost. `isBackup` says that its requests count only where the conversation's other logs lack them.
   */
  | {
      kind: "start";
      session: string;
      cwd: string | undefined;
      remote?: string;
      /** The git branch on which the conversation started. */
      branch?: string;
      lacksStart?: boolean;
      isBackup?: boolean;
    }
  | { kind: "setup"; setup: ClientSetup }
  /** The events that follow came as telemetry, which has no order of its own, and happened at this time. */
  | { kind: "sender"; time: number; sender: Sender }
  /** A request can be given several times, as its answer streams. The fullest figures count. */
  | { kind: "request"; record: UsageRecord }
  /** A later row adds these facts to a request that was already emitted. */
  | { kind: "amendment"; id: string; change: Pick<Partial<UsageRecord>, "purpose" | "billedUsd"> }
  | { kind: "tool"; use: ToolUse<Text>; thread?: string }
  /** `typed` is the text of a user's prompt. Levers see it for their notes, and it is never kept. */
  | { kind: "text"; text: ContextText; thread?: string; typed?: Text }
  | Milestone;

/** Something that happened between two requests, other than text entering the context. */
export type Milestone =
  | { kind: "total"; total: RunningTotal; thread?: undefined }
  | { kind: "limit"; reading: LimitReading; thread?: undefined }
  | { kind: "skill"; name: string; thread?: string }
  | { kind: "interruption"; thread?: string }
  /** The context goes back to how it stood once the request with the id `after` was answered, or else to its prefix. */
  | { kind: "branch"; after?: string; thread?: string }
  /** A fork's copy of a compaction has the same `id`. */
  | ({ kind: "compaction"; thread?: string; id?: string; time?: number } & LoggedCompaction);

export interface LoggedCompaction {
  trigger?: "auto" | "manual";
  tokensBefore?: number;
  tokensAfter?: number;
}

/** How the client was run. An event holds only what has become known or has changed. */
export interface ClientSetup {
  version?: string;
  interactive?: boolean;
  /** A person uses the client through an editor or a desktop app, and not in the client's own terminal. */
  inApp?: boolean;
  billing?: "key" | "subscription";
  /** The log ends with a running total, so the spend that has no rows is known. */
  hasTotals?: boolean;
  /** Who served the requests, under the client's own name for the provider. */
  provider?: string;
  /** The tokens that the client lets a context hold. */
  contextWindow?: number;
}

/** A file, or a session in a database. It is read in full once, and then from where the last reading stopped. */
export interface Log {
  /** The path starts with the folder that the log was listed under. It need not name a real file. */
  path: string;
  /** The log's approximate size in bytes. This or `written` changes whenever the log does. */
  size: number;
  /** When the log was last written and when it was created, in milliseconds since 1970. */
  written: number;
  born: number;
}

/** Where a reading stopped. */
export interface Cursor {
  /** Identifies what was read, in a form that every later version of the reader understands. */
  position: string;
  /** What the reader needs in order to resume, if it can. It is stored in the history, so it must hold no text. */
  state?: unknown;
}

/** What a reading of a log gives besides its events. The counts are for the whole log. */
export interface ReadingEnd extends Cursor {
  brokenRows: number;
  unknownRows: number;
}

export interface ReadingOptions {
  /** Receives each event in turn. A text that was only measured can be decoded only during this call. */
  emit(event: LogEvent): void;
  /** Asks for every text as a string. */
  wantsText: boolean;
  /** The cursor to resume from. It is given only if the log has only grown since then. */
  after?: Cursor;
}

/** A source of conversations. */
export interface Logs {
  /** Returns an id that changes whenever the reader's code does. Every log is then read again. */
  identifyReader(): string;
  /** Lists the folders that hold the client's logs, whether or not they exist. */
  folders(env: Env): string[];
  /**
   * Lists the log folders of apps that run the client with their own settings. Their spend counts, but no lever
   * applies.
   */
  appFolders?(env: Env): string[];
  /** Lists the logs in one folder. `skip` is called for each path in it that cannot be listed. */
  list(folder: string, skip: (path: string) => void): Log[];
  /** Whether all that was read up to a cursor's position is still in the log as it was. */
  hasOnlyGrown(log: Log, position: string): boolean;
  /** A log that cannot be read throws an error with a `syscall`. */
  read(log: Log, options: ReadingOptions): ReadingEnd;
  /** Where paths show it: a key that all the logs of one conversation share, so that one thread can read and sum them. */
  findGroup?(path: string): string;
  /** For a log that names no working folder: whether its path shows that it belongs to `root`. */
  isFiledUnder?(path: string, root: string): boolean;
}

/** The logs in all of a source's own folders that can be listed. */
export function listLogs(source: Logs, env: Env): Log[] {
  return source.folders(env).flatMap((folder) => source.list(folder, () => {}));
}

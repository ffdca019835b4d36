import type { Env, Fields } from "../lib/values.ts";
import type { Tokens } from "./prices.ts";

/** One request to a model, in the same terms whichever client logged it. */
export interface UsageRecord {
  /** The same on every row and in every file that repeats the request. */
  id: string;
  /** Milliseconds since 1970. NaN if the row has no time. */
  time: number;
  model: string;
  tokens: Tokens;
  /** Any subagent is a worker. */
  actor: "parent" | "worker";
  /** A worker's agent, and the id of the call that started it, where the log says. */
  agent?: string;
  startedBy?: string;
}

/** A finished tool call of the main conversation. */
export interface ToolUse {
  id: string;
  tool: string;
  input: Fields;
  cwd: string | undefined;
  /** What the model got. */
  output: string;
  /** The same without the client's line numbers and remarks, where the log has that. */
  text?: string;
  failed?: boolean;
  /** Set if the call started a subagent. */
  agent?: string;
}

/** Calls that wait for the row that has their result, by id. */
export type Pending = Map<unknown, Omit<ToolUse, "output">>;

export type LogEvent =
  | { kind: "start"; session: string; cwd: string | undefined }
  | { kind: "request"; record: UsageRecord }
  | { kind: "tool"; use: ToolUse }
  | { kind: "compaction" };

/** Turns one file's rows, in order, into events. `start` comes first, and once. Undefined is an unknown row. */
export type RowReader = (row: Fields) => LogEvent[] | undefined;

/** Where a client logs its conversations, and how to read them. */
export interface UsageLog {
  files(env: Env): string[];
  /** Long rows are parsed only if they hold one of these: the first for usage, the second for tool calls as well. */
  marks: { usage: string[]; tools: string[] };
  reader(path: string, withTools: boolean): RowReader;
  /** For a file that names no folder: whether its place says that it belongs to this one. */
  isFiledUnder?(path: string, root: string): boolean;
}

import type { Finished, Scratch } from "../lib/scratch.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { ToolInvocation } from "./hooks.ts";

/** One answer of the scripted model: text, or tool calls to be run in parallel. */
export type Answer = string | ToolInvocation[];

export interface ModelRequest {
  path: string;
  headers: Headers;
  body: Fields;
  /** The usage that the scripted model reports for this request. */
  usage: ScriptedUsage;
}

/**
 * Usage that is derived from a request's size, as if its thread's last request were cached. `input` includes `cached`.
 */
export interface ScriptedUsage {
  input: number;
  cached: number;
  output: number;
  /** The part of `input` that bypasses the cache, and the part that is cached for an hour. Both default to 0. */
  uncached?: number;
  written1h?: number;
}

/**
 * How to run one client unattended, and how to answer its requests as a scripted model. That is all that a trial needs.
 */
export interface OfflineDriver {
  /** Returns the thread that sent a request, or undefined if it is not a turn. `opening` is the run's first turn. */
  threadOf(request: ModelRequest, opening: ModelRequest | undefined): "main" | "worker" | undefined;
  /** `answer` is undefined for a request that is not a turn. `id` is unique. */
  respond(request: ModelRequest, answer: Answer | undefined, id: string): Response;

  /** Points the client at the scripted model. It may write settings into the scratch home. */
  offline(scratch: Scratch, url: string): { env: Env; args: string[] };
  /** The arguments for one prompt, in which nothing needs approval. */
  promptArgs(prompt: string): string[];
  /** The user's variables that change which model a subagent gets. */
  modelVariables?: string[];
  readCall(path: string): ToolInvocation;
  /** The turns that start a subagent and wait for it. Absent for a client that has no subagents. */
  delegation?(agent: string, prompt: string): ToolInvocation[];
  task?: Pick<TaskRunner, "nativeAgent">;
  /** For a client whose arguments and tools differ between versions: the driver for one of them. */
  forVersion?(version: string | undefined): OfflineDriver;
  /** For an executable that is only a launcher: the newer release that it would run for this user, if any. */
  findCachedRelease?(launcherVersion: string, env: Env): CachedRelease | undefined;
}

/** A client with hooks is also probed and benchmarked, with the user's own account. */
export interface Driver extends OfflineDriver {
  delegation(agent: string, prompt: string): ToolInvocation[];
  task: TaskRunner;
}

export interface CachedRelease {
  version: string;
  /** The variables that make the launcher run this release from a scratch home too. */
  env: Env;
}

/** How to give the client a benchmark task, with the user's own account. */
export interface TaskRunner {
  /** The arguments for a read-only run that loads the workspace's hooks and logs its usage as usual. */
  args(prompt: string, model: string | undefined, repo: string): string[];
  answerOf(finished: Finished): string | undefined;
  /** The provider's address, if the user has set one. */
  endpoint(env: Env): string | undefined;
  /** The client's built-in agent for exploring a repository. */
  nativeAgent?: string;
}

export function eventStream(events: Fields[]): Response {
  const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(text, { headers: { "content-type": "text/event-stream" } });
}

export function notFound(): Response {
  return Response.json({}, { status: 404 });
}

/** Parses JSON Lines text, and skips the lines that are not JSON. */
export function jsonLines(text: string): unknown[] {
  return text.split("\n").flatMap((line) => Bun.JSONL.parseChunk(line).values);
}

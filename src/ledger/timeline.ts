/** A main conversation as a list of requests and of what they did with files. It keeps sizes and paths, and no text. */
import { resolve } from "node:path";
import { parseRequest } from "../clients/shared/events.ts";
import { hasHooks } from "../core/client.ts";
import type { Remedy } from "../core/config.ts";
import type { ToolUse, UsageRecord } from "../core/logs.ts";
import { DENIAL_OPENING, OUTLINE_OPENING } from "../core/reading.ts";
import type { Amount } from "../lib/stream/measure.ts";
import { advance } from "../lib/stream/stream.ts";
import { type ShellRead, shellRead } from "../shell/classify.ts";
import type { Conversation, Follower } from "./scan.ts";

export interface Timeline {
  conversation: Conversation;
  /** The parent's. */
  requests: UsageRecord[];
  steps: Step[];
  /** The indexes of the requests that come first after a compaction. */
  compactions: Set<number>;
}

/** `request` is the index of the request that made the call, and `characters` the length of what the model got. */
export type Step = { request: number; characters: number } & (Read | Hold | Spawn | Touch);

export interface Read extends Amount, Partial<Omit<ShellRead, "paths">> {
  kind: "read";
  via: "file" | "shell";
  paths: string[];
}

/** Our own message, which holds no more of the file than an outline. */
interface Hold {
  kind: "hold";
  remedy: Remedy;
  message: string;
}

interface Spawn {
  kind: "spawn";
  id: string;
  agent: string;
  /** The input, to find the files that it names. */
  input: string;
}

interface Touch {
  kind: "edit" | "search";
  paths: string[];
}

/** A client puts no more than this before a hook's message. */
const PREFIX_LENGTH = 100;

/** Shell commands are parsed only if their output passes `isWanted`, which spares most of the work. */
export function followTimeline(
  conversation: Conversation,
  isWanted: (output: Amount) => boolean,
  done: (timeline: Timeline) => void,
): Follower {
  const timeline: Timeline = { conversation, requests: [], steps: [], compactions: new Set() };
  const { requests, steps, compactions } = timeline;
  return {
    event(event) {
      if ("thread" in event && event.thread) return;
      if (event.kind === "request" && event.record.actor === "parent" && !event.record.purpose)
        requests.push(event.record);
      if (event.kind === "compaction") compactions.add(requests.length);
      // Calls before the first request were copied from the conversation that this one was forked from.
      if (event.kind !== "tool" || requests.length === 0) return;
      const step = stepOf(event.use, conversation, isWanted);
      if (step?.kind === "hold") dropReplaced(steps, step, requests.length - 1);
      if (step) steps.push({ ...step, request: requests.length - 1, characters: event.use.output.length });
    },
    end: () => (requests.length > 0 ? done(timeline) : undefined),
  };
}

/** The message names the file in its call to the worker, where a quote, a comma or a word ends the path. */
export function isAbout({ message }: Hold, path: string): boolean {
  return ['"', ",", ". ", " and"].some((end) => message.includes(`Read ${inJson(path)}${end}`));
}

/** As it stands inside a JSON string. */
export function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Codex logs a command's own output before the outline that the model got in its place. */
function dropReplaced(steps: Step[], hold: Hold, request: number): void {
  const isReplaced = (step: Step): boolean =>
    step.request === request &&
    step.kind === "read" &&
    step.characters > hold.message.length &&
    step.paths.some((path) => isAbout(hold, path));
  const index = hold.remedy === "outline" ? steps.findLastIndex(isReplaced) : -1;
  if (index >= 0) steps.splice(index, 1);
}

function stepOf(
  use: ToolUse,
  conversation: Conversation,
  isWanted: (output: Amount) => boolean,
): Read | Hold | Spawn | Touch | undefined {
  const { id, agent, input, output, text = output } = use;
  if (agent) return { kind: "spawn", id, agent, input: JSON.stringify(input) };
  const opens = (opening: string): boolean => output.slice(0, PREFIX_LENGTH + opening.length).includes(opening);
  if (opens(DENIAL_OPENING)) return { kind: "hold", remedy: "redirect", message: output };
  if (opens(OUTLINE_OPENING)) return { kind: "hold", remedy: "outline", message: output };

  const { client } = conversation;
  const request = use.failed || !hasHooks(client) ? undefined : parseRequest(use.tool.toLowerCase(), input, client);
  const cwd = use.cwd ?? conversation.cwd ?? "/";
  if (request?.kind === "edit") return { kind: "edit", paths: request.paths.map((path) => resolve(cwd, path)) };
  if (request?.kind === "search") return { kind: "search", paths: [resolve(cwd, request.scope ?? ".")] };
  if (request?.kind !== "file" && request?.kind !== "shell") return undefined;

  const amount = {
    lines: advance(text, "lines", 0, Infinity)[1] + Number(!text.endsWith("\n")),
    bytes: Buffer.byteLength(text),
  };
  if (request.kind === "file") return { kind: "read", via: "file", paths: [resolve(cwd, request.path)], ...amount };
  const read = isWanted(amount) ? shellRead(request.command, cwd) : undefined;
  return read && { kind: "read", via: "shell", ...read, ...amount };
}

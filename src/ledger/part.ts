/** Reads one log file into its part of the ledger. That needs no prices, config or scope, so a part can be stored. */
import { basename } from "node:path";
import type { ClientWith } from "../core/client.ts";
import { hasHooks } from "../core/client.ts";
import type { ToolRequest } from "../core/event.ts";
import type { ContextItem, Step, Thread } from "../core/ledger.ts";
import type { ClientSetup, ContextText, LogEvent, ToolUse, UsageRecord } from "../core/logs.ts";
import { contextAfter } from "../core/prices.ts";
import { parseRequest } from "../core/tool-requests.ts";
import { eachRow } from "../lib/json-lines.ts";
import { pathRulesOf } from "../lib/paths.ts";
import { shortHash } from "../lib/text.ts";
import { findPlace, hashRemote, type Whereabouts } from "./places.ts";
import { sizeThread } from "./sizes.ts";

export interface LogPart extends PartFacts {
  threads: SizedThread[];
}

export interface PartFacts extends Whereabouts {
  client: string;
  /** The id of the conversation that the file belongs to. Undefined if no row says. */
  conversation: string | undefined;
  setup: ClientSetup;
  /** The running totals whose rest it has worked out, if any. */
  totals?: string[];
  /** The series of its first total, if that was counted from zero because no log with an earlier one was found. */
  series?: string;
  brokenRows: number;
  unknownRows: number;
}

/** All of a thread that one file has, whichever conversation it is billed to. */
export type SizedThread = Pick<Thread, "steps" | "asides" | "totalled">;

/** What can differ between the records of one request. */
export type RequestFigures = Pick<UsageRecord, "tokens" | "terms" | "missReason" | "billedUsd">;

/** Its items have no tokens yet. */
export interface LoggedThread {
  steps: Step[];
  asides: UsageRecord[];
  /** Where the log has only totals, and so no steps: each item, with the number of replies that it was sent for. */
  unplaced: (ContextItem & { sends: number })[];
}

/** What a lever is shown of something that enters a context, while its text is at hand. */
export interface Sighting {
  event: Extract<LogEvent, { kind: "tool" | "text" }>;
  /** What a tool call asked for, where the tool is a known one. */
  request: ToolRequest | undefined;
  cwd: string;
}

/** Called once for each file. What the function that it returns answers is kept with the item, and must hold no text. */
export type NoteTaker = () => (sighting: Sighting) => unknown;

/** By lever id. */
export type NoteTakers = Record<string, NoteTaker>;

/** A thread's events in order, once their text is gone. */
type Entry =
  | { kind: "item"; item: ContextItem }
  | Extract<LogEvent, { kind: "request" | "compaction" | "skill" | "interruption" }>;

/** The first word of a command, after any changes of folder and assignments. It must look like a program's name. */
const PROGRAM = /^\s*(?:cd\s[^;&\n]*(?:&&|;|\n)\s*|\w+=[^\s"'`$(\\]*\s+)*([\w./~+-]{1,200})(?=[\s;|&]|$)/;

export function readPart(path: string, client: ClientWith<"logs">, noteTakers: NoteTakers): LogPart {
  const part: PartFacts = {
    client: client.id,
    conversation: undefined,
    cwd: undefined,
    setup: {},
    brokenRows: 0,
    unknownRows: 0,
  };
  const readRow = client.logs.reader(path);
  const describe = startDescribing(client, noteTakers);
  const threads = new Map<string | undefined, Entry[]>();
  const requests = new Map<string, UsageRecord>();
  const add = (thread: string | undefined, entry: Entry): void => {
    (threads.get(thread) ?? threads.set(thread, []).get(thread))?.push(entry);
  };

  eachRow(path, client.logs.marks, (row) => {
    const events = row && readRow(row);
    if (!events) part[row ? "unknownRows" : "brokenRows"]++;
    for (const event of events ?? []) {
      if (event.kind === "start") {
        const { session, cwd, remote } = event;
        const place = cwd ? findPlace(cwd) : undefined;
        Object.assign(part, { conversation: shortHash(session), cwd, place, remote: remote && hashRemote(remote) });
      } else if (event.kind === "setup") {
        Object.assign(part.setup, event.setup);
      } else if (event.kind === "total") {
        if (!part.totals && event.series) part.series = event.series;
        part.totals ??= [];
        part.totals.push(event.id);
      } else if (event.kind === "request") {
        const first = requests.getOrInsert(event.record.id, event.record);
        if (first === event.record) add(first.thread, event);
        else keepFullest(first, event.record);
      } else if (event.kind === "tool" || event.kind === "text") {
        add(event.thread, { kind: "item", item: describe(event, part.cwd) });
      } else {
        add(event.thread, event);
      }
    }
    return true;
  });
  // A reader can learn a request's purpose or charge from a later row, so threads are built only now.
  return { ...part, threads: [...threads.values()].map((entries) => sizeThread(buildThread(entries))) };
}

/** A streamed answer is logged several times, its figures growing. This gives the first record the fullest of them. */
export function keepFullest(first: RequestFigures, repeat: RequestFigures): void {
  if (contextAfter(repeat.tokens) < contextAfter(first.tokens)) return;
  first.tokens = repeat.tokens;
  if (repeat.terms) first.terms = repeat.terms;
  if (repeat.missReason) first.missReason = repeat.missReason;
  if (repeat.billedUsd !== undefined) first.billedUsd = repeat.billedUsd;
}

/** A log that was written on Windows can be read anywhere, as from WSL. */
export function resolveLogged(cwd: string, path: string): string {
  return pathRulesOf(cwd).resolve(cwd, path);
}

function buildThread(entries: Entry[]): LoggedThread {
  const steps: Step[] = [];
  const asides: UsageRecord[] = [];
  let next: Pick<Step, "opening" | "compaction" | "skills"> = { opening: [] };
  for (const entry of entries) {
    const last = steps.at(-1);
    if (entry.kind === "item") {
      (next.opening ?? last?.added)?.push(entry.item);
    } else if (entry.kind === "skill") {
      next.skills = [...(next.skills ?? []), entry.name];
    } else if (entry.kind === "interruption") {
      if (last) last.interrupted = true;
    } else if (entry.kind === "compaction") {
      const { trigger, tokensBefore, tokensAfter } = entry;
      next.compaction = { trigger, tokensBefore, tokensAfter };
      next.opening = next.opening?.filter(({ cause }) => cause === "prefix") ?? [];
    } else if (entry.record.purpose) {
      asides.push(entry.record);
    } else {
      steps.push(Object.assign(entry.record, next, { added: [] }));
      next = {};
    }
  }
  return { steps, asides, unplaced: steps.length === 0 ? countSends(entries) : [] };
}

/** Each run of the agent's text is one reply. An item is sent for every later one, up to a compaction. */
function countSends(entries: Entry[]): LoggedThread["unplaced"] {
  const isReply = (entry: Entry | undefined): boolean => entry?.kind === "item" && entry.item.cause === "agent_text";
  const items: LoggedThread["unplaced"] = [];
  let sends = 0;
  for (const [index, entry] of [...entries.entries()].reverse()) {
    if (entry.kind === "compaction") sends = 0;
    if (entry.kind !== "item") continue;
    items.push({ ...entry.item, sends });
    if (isReply(entry) && !isReply(entries[index - 1])) sends++;
  }
  return items.reverse();
}

/** Returns the function that turns one file's events into items, with the levers' notes. */
function startDescribing(
  client: ClientWith<"logs">,
  noteTakers: NoteTakers,
): (event: Sighting["event"], folder: string | undefined) => ContextItem {
  const takers = Object.entries(noteTakers).map(([id, start]) => ({ id, takeNote: start() }));
  return (event, folder) => {
    const use = event.kind === "tool" ? event.use : undefined;
    const cwd = use?.cwd ?? folder ?? "/";
    const request = use && hasHooks(client) ? parseRequest(use.tool.toLowerCase(), use.input, client, cwd) : undefined;
    const item = event.kind === "tool" ? describeResult(event.use, request, cwd) : describeText(event.text);
    for (const { id, takeNote } of takers) {
      const note = takeNote({ event, request, cwd });
      if (note === undefined) continue;
      item.notes ??= {};
      item.notes[id] = note;
    }
    return item;
  };
}

function describeText({ cause, part, name, characters, replaces, deferred }: ContextText): ContextItem {
  const item: ContextItem = { cause, part, name, characters, tokens: 0 };
  if (replaces) item.replaces = true;
  if (deferred) item.deferred = true;
  return item;
}

function describeResult({ tool, output, failed }: ToolUse, request: ToolRequest | undefined, cwd: string): ContextItem {
  const program = request?.kind === "shell" ? PROGRAM.exec(request.command)?.[1] : undefined;
  const name = request?.kind === "file" ? resolveLogged(cwd, request.path) : program && basename(program);
  const item: ContextItem = { cause: "tool_results", part: tool, name, characters: output.length, tokens: 0 };
  if (failed) item.failed = true;
  return item;
}

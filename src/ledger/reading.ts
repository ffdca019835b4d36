/** Reads a log into its parts. That needs no prices, config or scope, so the parts can be stored. */
import { serialize } from "bun:jsc";
import { type ClientWith, hasHooks } from "../core/client.ts";
import type { ToolRequest } from "../core/event.ts";
import { copyRequest } from "../core/ledger.ts";
import type { ContextText, Cursor, Log, LogEvent, ReadingEnd, ToolUse, UsageRecord } from "../core/logs.ts";
import { parseRequest } from "../core/tool-requests.ts";
import { shortHash } from "../lib/text.ts";
import { dig } from "../lib/values.ts";
import { type PackedPart, packPart } from "./columns.ts";
import { type ItemLabel, keepFullest, type Label, type Part, startPart } from "./part.ts";
import { hashRemote } from "./places.ts";

export interface LogReading extends ReadingEnd {
  /** A `SavedState` as a structured clone. */
  state?: Uint8Array;
  /** The parts that this reading made or added to. */
  parts: PackedPart[];
}

/** What a lever is shown of something that enters a context, while its text is at hand. */
export interface NotedEvent {
  event: Extract<LogEvent<string>, { kind: "tool" | "text" }>;
  /** What a tool call asked for, where the tool is a known one. */
  request: ToolRequest | undefined;
  cwd: string;
}

export interface NoteTaker {
  /** Makes a function that takes notes on one part's items. Each note is stored with its item, and must hold no text. */
  (): (sighting: NotedEvent) => unknown;
  /** Loads what few logs need. Until then, such a log's reading ends with an `UnpreparedNoteTaker` error. */
  prepare?(): Promise<void>;
}

export class UnpreparedNoteTaker extends Error {}

/** The note takers, by lever id. */
export type NoteTakers = Record<string, NoteTaker>;

/** An earlier reading of the same log, to go on from. */
export interface EarlierReading {
  cursor: Cursor & { state: SavedState };
  loadPart(conversation: string): Part | undefined;
}

/** The reader's own state, and the conversation that its next event belongs to. */
export interface SavedState {
  reader: unknown;
  conversation: string | undefined;
}

/**
 * Reads a log, or returns undefined if the system refuses that. Notes need the whole log, so they cannot be combined
 * with `earlier`. `inspect` is given each part once it has been packed, and may modify it.
 */
export function readLog(
  log: Log,
  client: ClientWith<"logs">,
  noteTakers: NoteTakers,
  earlier?: EarlierReading,
  inspect?: (part: Part, packed: PackedPart) => void,
): LogReading | undefined {
  const writers = new Map<string, PartWriter>();
  const openWriter = (conversation: string, start: Partial<Extract<LogEvent, { kind: "start" }>>): PartWriter =>
    writers.getOrInsertComputed(conversation, () => {
      const { session, branch, cwd, remote, lacksStart, isBackup } = start;
      const facts = {
        conversation,
        session,
        branch,
        cwd,
        remote: remote && hashRemote(remote),
        lacksStart,
        isBackup,
        setup: {},
      };
      return new PartWriter(earlier?.loadPart(conversation) ?? startPart(facts), client, noteTakers);
    });
  const { position = "", state: saved } = earlier?.cursor ?? {};
  let writer = saved?.conversation === undefined ? undefined : openWriter(saved.conversation, {});
  const emit = (event: LogEvent): void => {
    if (event.kind === "start") writer = openWriter(shortHash(event.session), event);
    else writer?.add(event);
  };
  try {
    const wantsText = Object.keys(noteTakers).length > 0;
    const end = client.logs.read(log, { emit, wantsText, after: saved && { position, state: saved.reader } });
    const next: SavedState = { reader: end.state, conversation: writer?.part.facts.conversation };
    const state = end.state === undefined ? undefined : serialize(next, { binaryType: "nodebuffer" });
    const parts = Array.from(writers.values(), ({ part }) => {
      const packed = packPart(part);
      inspect?.(part, packed);
      return packed;
    });
    return { ...end, state, parts };
  } catch (error) {
    // Any other error is a fault of ours.
    if (!dig(error, "syscall")) throw error;
    return undefined;
  }
}

export async function prepareNoteTakers(noteTakers: NoteTakers): Promise<void> {
  await Promise.all(Object.values(noteTakers).map((noteTaker) => noteTaker.prepare?.()));
}

/** Adds events to a part. */
class PartWriter {
  private readonly requests = new Map<string, UsageRecord>();
  /** The indexes of the item labels, keyed by the label's name, or by its `part` if it has no name. */
  private readonly labelsByName = new Map<string, number[]>();
  /** When the telemetry that is being added happened. */
  private time: number | undefined;
  private readonly noteTakers: [lever: string, takeNote: ReturnType<NoteTaker>][];

  constructor(
    readonly part: Part,
    private readonly client: ClientWith<"logs">,
    noteTakers: NoteTakers,
  ) {
    for (const request of part.requests) this.requests.set(request.id, request);
    for (const [index, label] of part.labels.entries()) if (label.kind === "item") this.listAlike(label).push(index);
    this.noteTakers = Object.entries(noteTakers).map(([lever, start]) => [lever, start()]);
  }

  add(event: Exclude<LogEvent, { kind: "start" }>): void {
    const { part } = this;
    if (event.kind === "text" || event.kind === "tool") {
      if (this.noteTakers.length > 0) this.takeNotes(event as NotedEvent["event"]);
      if (event.kind === "text") this.addItem(labelText(event.text, event.thread), event.text.characters);
      else this.addItem(labelResult(event.use, event.thread), event.use.output.length);
    } else if (event.kind === "request") {
      this.addRequest(event.record);
    } else if (event.kind === "setup") {
      Object.assign(part.facts.setup, event.setup);
    } else if (event.kind === "sender") {
      const { client, person = part.facts.sender?.person, parent = part.facts.sender?.parent } = event.sender;
      part.facts.sender = { client, person, parent };
      part.times ??= [];
      this.time = event.time;
    } else if (event.kind === "amendment") {
      Object.assign(this.requests.get(event.id) ?? {}, event.change);
    } else {
      if (event.kind === "total") part.facts.series = [...new Set(part.facts.series).add(event.total.startTime)];
      if (event.kind === "limit")
        part.facts.limitsUntil = Math.max(part.facts.limitsUntil ?? 0, event.reading.time || 0);
      this.addEntry(part.labels.push(event) - 1, 0);
    }
  }

  private addEntry(label: number, length: number): void {
    this.part.entries.push(label);
    this.part.lengths.push(length);
    if (this.time !== undefined) this.part.times?.push(this.time);
  }

  private addRequest(record: UsageRecord): void {
    const request = copyRequest(record);
    const first = this.requests.getOrInsert(record.id, request);
    if (first !== request) {
      keepFullest(first, record);
      return;
    }
    const { facts } = this.part;
    if (record.time > (facts.requestsUntil ?? 0)) facts.requestsUntil = record.time;
    if (record.isRemainder) facts.hasRemainders = true;
    this.part.requests.push(request);
    this.part.positions.push(this.part.entries.length);
  }

  private addItem(label: ItemLabel, characters: number): void {
    const { labels } = this.part;
    const alike = this.listAlike(label);
    // The search starts from the end, where the current thread's labels are.
    let at = alike.length - 1;
    while (at >= 0 && !isSameLabel(labels[alike[at] as number] as Label as ItemLabel, label)) at--;
    if (at < 0) at = alike.push(labels.push(label) - 1) - 1;
    this.addEntry(alike[at] as number, characters);
  }

  private listAlike({ name, part }: ItemLabel): number[] {
    return this.labelsByName.get(name ?? part) ?? this.labelsByName.getOrInsert(name ?? part, []);
  }

  private takeNotes(event: NotedEvent["event"]): void {
    const { client, part } = this;
    const use = event.kind === "tool" ? event.use : undefined;
    const cwd = use?.cwd ?? part.facts.cwd ?? "/";
    const request = use && hasHooks(client) ? parseRequest(use.tool.toLowerCase(), use.input, client, cwd) : undefined;
    for (const [lever, takeNote] of this.noteTakers) {
      const note = takeNote({ event, request, cwd });
      if (note !== undefined) part.notes[part.entries.length] = { ...part.notes[part.entries.length], [lever]: note };
    }
  }
}

function labelText(
  { cause, part, name, replaces, deferred, asks }: ContextText,
  thread: string | undefined,
): ItemLabel {
  return { kind: "item", cause, part, name, thread, replaces, deferred, asks, action: undefined, failed: undefined };
}

/** Labels a tool's result. A failed read keeps no name, since its argument may not have been a path. */
function labelResult({ tool, action, name, agent, failed }: ToolUse, thread: string | undefined): ItemLabel {
  return {
    kind: "item",
    cause: "tool_results",
    part: tool,
    name: failed ? (action === "read" ? undefined : name) : (agent ?? name),
    thread,
    replaces: undefined,
    deferred: undefined,
    asks: undefined,
    action,
    failed: failed || undefined,
  };
}

function isSameLabel(a: ItemLabel, b: ItemLabel): boolean {
  return (
    a.thread === b.thread &&
    a.part === b.part &&
    a.cause === b.cause &&
    a.name === b.name &&
    a.failed === b.failed &&
    a.replaces === b.replaces &&
    a.deferred === b.deferred &&
    a.asks === b.asks
  );
}

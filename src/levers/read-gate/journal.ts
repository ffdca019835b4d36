/**
 * One append-only file a conversation. A hook appends its entry, then replays the file up to that entry. The file's
 * order is the same for every process, so parallel hooks agree, with no lock, on who holds a file back, on which
 * call came twice, and on the running totals.
 */
import { join } from "node:path";
import { attempt } from "../../lib/errors.ts";
import { appendAndRead, readText } from "../../lib/files.ts";
import type { Amount } from "../../lib/stream/measure.ts";
import { shortHash } from "../../lib/text.ts";

export interface Entry {
  /** The client's id for the call. Two registrations of the hook see the same one. */
  callId: string | undefined;
  /** What the model gets if the call runs. */
  delivered: Amount;
  /** The files that this call wants to hold back. */
  claims: string[];
  /** The files that it changes. */
  edits?: string[];
  /** The lines of one file that it asks for. */
  range?: FileRange;
  /** If this call holds that file back, the model gets an outline of the lines. */
  outlines?: boolean;
  /** The files that it may not overwrite. */
  refusals?: string[];
}

export interface FileRange {
  file: string;
  first: number;
  last: number;
}

/** What a conversation has done so far. Files are hashed. */
export interface Past {
  /** Each held-back file, with the lines that its read would have delivered. */
  held: Map<string, number>;
  /** Of those, the ones of which at least as much was asked for again. */
  repeated: Set<string>;
  edited: Set<string>;
  /** The lines that came as an outline, and those that came as text. */
  outlined: FileRange[];
  read: FileRange[];
  /** The files of which an overwrite has been refused. */
  refused: Set<string>;
}

export interface Standing {
  /** Another hook has already dealt with this call. */
  duplicate: boolean;
  /** None of the claimed files was held back before, so this call holds them. */
  holds: boolean;
  /** Delivered in this conversation so far, this call included. */
  total: Amount;
}

export const JOURNAL_NAME = /^[0-9a-f]{16}\.calls$/;
const MAX_JOURNAL_BYTES = 16 * 1024 * 1024;

/** Throws unless the entry was stored and read back. */
export function enter(stateDir: string, conversation: string, entry: Entry): Standing {
  const { callId, delivered, claims, edits = [], range, outlines, refusals = [] } = entry;
  const writer = `${Date.now()}-${Bun.nanoseconds()}`;
  const call = callId ? shortHash(callId) : writer;
  const lists = [claims, edits, refusals].map((list) => list.map(shortHash).join(",")).join(" ");
  const files = `${lists} ${range ? [shortHash(range.file), range.first, range.last, outlines ? "outline" : ""] : ""}`;
  // Newlines on both sides and a closing dot keep a write that was cut short from spoiling its neighbours.
  const line = `\n${writer} ${call} ${delivered.lines} ${delivered.bytes} ${files} .\n`;
  const text = appendAndRead(pathOf(stateDir, conversation), line, MAX_JOURNAL_BYTES);
  const { standing } = replay(text, writer);
  if (!standing) throw new Error("the entry was not stored");
  return standing;
}

/** Writes nothing. A journal that cannot be read counts as empty. */
export function recall(stateDir: string | undefined, conversation: string | undefined): Past {
  const text = stateDir && conversation && attempt(() => readText(pathOf(stateDir, conversation), MAX_JOURNAL_BYTES));
  return replay(text || "").past;
}

/** Whether some of the lines that came as an outline have never come as text, and no overwrite was refused yet. */
export function isOnlyOutlined({ outlined, read, repeated, refused }: Past, path: string): boolean {
  const hash = shortHash(path);
  const outline = outlined.find(({ file }) => file === hash);
  if (!outline || repeated.has(hash) || refused.has(hash)) return false;
  let unread = outline.first;
  for (const { first, last } of read.filter(({ file }) => file === hash).sort((a, b) => a.first - b.first)) {
    if (first <= unread && last >= unread) unread = last + 1;
  }
  return unread <= outline.last;
}

function pathOf(stateDir: string, conversation: string): string {
  return join(stateDir, `${conversation}.calls`);
}

function replay(text: string, ownWriter?: string): { past: Past; standing?: Standing } {
  const calls = new Set<string>();
  const past: Past = {
    held: new Map(),
    repeated: new Set(),
    edited: new Set(),
    outlined: [],
    read: [],
    refused: new Set(),
  };
  const total = { lines: 0, bytes: 0 };
  for (const line of text.split("\n")) {
    if (!line.endsWith(" .")) continue;
    const [writer, call = "", lines, bytes, claimed, edited, refused, asked] = line.slice(0, -2).split(" ");
    const claims = claimed ? claimed.split(",") : [];
    const duplicate = calls.has(call);
    const earlier = claims.find((file) => past.held.has(file));
    const holds = !duplicate && claims.length > 0 && !earlier;
    calls.add(call);
    if (edited) for (const file of edited.split(",")) past.edited.add(file);
    if (refused) for (const file of refused.split(",")) past.refused.add(file);
    if (asked) {
      const [file = "", first, last, remedy] = asked.split(",");
      const range = { file, first: Number(first), last: Number(last) };
      if (holds && remedy) past.outlined.push(range);
      else if (!holds && !duplicate) past.read.push(range);
    }
    if (holds) {
      for (const file of claims) past.held.set(file, Number(lines));
    } else if (!duplicate) {
      if (earlier && Number(lines) >= (past.held.get(earlier) ?? 0)) past.repeated.add(earlier);
      total.lines += Number(lines);
      total.bytes += Number(bytes);
    }
    if (writer === ownWriter) return { past, standing: { duplicate, holds, total } };
  }
  return { past };
}

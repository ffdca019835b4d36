/** What the gate stores about each call, and what those facts add up to for a conversation. Files are hashed. */

import type { Call } from "../../core/event.ts";
import { attempt } from "../../lib/errors.ts";
import { realTarget } from "../../lib/files.ts";
import { resolveToolPath } from "../../lib/paths.ts";
import type { Amount } from "../../lib/stream/measure.ts";
import { shortHash } from "../../lib/text.ts";
import type { StoredCall } from "../../store/calls.ts";
import { readCalls } from "../../store/calls.ts";

export interface CallFacts {
  /** What the model gets if the call runs. */
  delivered: Amount;
  /** The files that this call wants to hold back. */
  claims: string[];
  /** The files that the call changes. */
  edits: string[];
  /** The lines of one file that the call asks for. */
  range: FileRange | undefined;
  /** If this call holds that file back, the model gets an outline of the lines. */
  outlines: boolean;
  /** The files that the call was not allowed to overwrite. */
  refusals: string[];
}

export interface FileRange {
  file: string;
  first: number;
  last: number;
}

/** What a conversation has done so far. */
export interface Past {
  /** Each held-back file, with the lines that its read would have delivered. */
  held: Map<string, number>;
  /** The held-back files of which at least as much was then asked for again. */
  repeated: Set<string>;
  edited: Set<string>;
  /** The lines that came as an outline. */
  outlined: FileRange[];
  /** The lines that came as text. */
  read: FileRange[];
  /** The files of which an overwrite has been refused. */
  refused: Set<string>;
  /** All that the client has delivered. */
  total: Amount;
  /** Whether the last call is the first to claim each of its files, in which case they are held back. */
  lastHolds: boolean;
}

export function recallPast(stateDir: string | undefined, conversation: string | undefined): Past {
  return addUpCalls(readCalls<CallFacts>(stateDir, conversation));
}

export function addUpCalls(calls: StoredCall<CallFacts>[]): Past {
  const past: Past = {
    held: new Map(),
    repeated: new Set(),
    edited: new Set(),
    outlined: [],
    read: [],
    refused: new Set(),
    total: { lines: 0, bytes: 0 },
    lastHolds: false,
  };
  for (const { duplicate, delivered, claims = [], edits = [], refusals = [], range, outlines } of calls) {
    const { lines = 0, bytes = 0 } = delivered ?? {};
    const heldBefore = claims.find((file) => past.held.has(file));
    past.lastHolds = !duplicate && claims.length > 0 && !heldBefore;
    for (const file of edits) past.edited.add(file);
    for (const file of refusals) past.refused.add(file);
    if (past.lastHolds) {
      for (const file of claims) past.held.set(file, lines);
      if (range && outlines) past.outlined.push(range);
    } else if (!duplicate) {
      if (heldBefore && lines >= (past.held.get(heldBefore) ?? 0)) past.repeated.add(heldBefore);
      if (range) past.read.push(range);
      past.total.lines += lines;
      past.total.bytes += bytes;
    }
  }
  return past;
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

/** The real paths of files as a call names them. One that cannot be reached is left out. */
export function resolveFiles({ cwd }: Call, paths: string[]): string[] {
  return paths.flatMap((path) => attempt(() => realTarget(resolveToolPath(cwd, path))) ?? []);
}

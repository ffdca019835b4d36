/** Reads a client's transcript from its end, and no further than it must. */
import { statSync } from "node:fs";
import type { TranscriptTail } from "../clients/types.ts";
import { attempt } from "../errors.ts";
import { asBytes } from "../text.ts";
import { promptSize, type Tokens } from "../usage/prices.ts";
import { asFields, type Fields } from "../values.ts";
import { Budget } from "./budget.ts";
import { findSource, type Source, streamOf } from "./source.ts";

export interface Tail {
  /** The usage of the conversation's last request. */
  last?: Tokens;
  /** The conversation has edited one of the files. */
  edited: boolean;
}

/** How far back to look for the last request, and for an edit. */
const USAGE_BYTES = 2 * 1024 * 1024;
const EDIT_BYTES = 16 * 1024 * 1024;

/** A transcript that is missing or unreadable says nothing. */
export function readTail(path: string | undefined, format: TranscriptTail | undefined, files: Source[]): Tail {
  const tail: Tail = { edited: false };
  if (path && format) attempt(() => scan(path, format, files, tail));
  return tail;
}

function scan(path: string, format: TranscriptTail, files: Source[], tail: Tail): void {
  const transcript = findSource(path);
  if (typeof transcript === "string") return;
  const names = new Set<string>();
  let changed = false;
  const begun = statSync(path).birthtimeMs;
  for (const file of files) {
    names.add(asBytes(file.path)).add(asBytes(file.real));
    changed ||= (statSync(file.real, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= begun;
  }

  eachBlockBackward(transcript, (block, bytesRead) => {
    tail.last ??= findLast(block, format.usageMark, (row) => {
      const tokens = format.tokensOf(row);
      return tokens && promptSize(tokens) > 0 ? tokens : undefined;
    });
    for (const name of names) {
      const edits = (row: Fields): true | undefined => format.editedPaths(row).includes(name) || undefined;
      tail.edited ||= Boolean(findLast(block, JSON.stringify(name), edits));
    }
    // A file that has not changed since the conversation began cannot have been edited in it.
    return !tail.edited && (changed ? bytesRead < EDIT_BYTES : !tail.last && bytesRead < USAGE_BYTES);
  });
}

/** Visits runs of whole lines, from the last to the first, for as long as `visit` returns true. */
function eachBlockBackward(source: Source, visit: (block: string, bytesRead: number) => boolean): void {
  let rest = "";
  let bytesRead = 0;
  streamOf(source, new Budget()).readBackward?.((chunk) => {
    bytesRead += chunk.length;
    const start = bytesRead === source.bytes ? 0 : chunk.indexOf("\n");
    const block = start < 0 ? "" : chunk.slice(start) + rest;
    rest = start < 0 ? chunk + rest : chunk.slice(0, start);
    return visit(block, bytesRead);
  });
}

/** The last answer that a row with this mark gives. Only such rows are parsed, and a half-written one is passed over. */
function findLast<T>(block: string, mark: string, ask: (row: Fields) => T | undefined): T | undefined {
  if (!block.includes(mark)) return undefined;
  for (const line of block.split("\n").reverse()) {
    const answer = line.includes(mark) ? ask(asFields(attempt(() => JSON.parse(line)))) : undefined;
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** Reads a client's transcript from its end, and no further than it must. */
import { statSync } from "node:fs";
import type { TranscriptFormat } from "../core/hooks.ts";
import { promptSize, type Tokens } from "../core/prices.ts";
import { attempt } from "../lib/errors.ts";
import { Budget } from "../lib/stream/budget.ts";
import { findSource, openStream, type SourceFile } from "../lib/stream/source.ts";
import { asBytes } from "../lib/text.ts";
import { asFields, type Fields } from "../lib/values.ts";

export interface Tail {
  /** The usage of the conversation's last request. */
  last?: Tokens;
  /** The conversation has edited one of the files. */
  edited: boolean;
}

const MAX_BYTES = 4 * 1024 * 1024;

/** Reads the facts at a transcript's end. A transcript that is missing or unreadable gives none. */
export function readTail(path: string | undefined, format: TranscriptFormat | undefined, files: SourceFile[]): Tail {
  const tail: Tail = { edited: false };
  if (path && format) attempt(() => scan(path, format, files, tail));
  return tail;
}

/** Searches a transcript from its end, and returns the first result that `ask` gives for a row with this mark. */
export function findInTail<T>(
  path: string | undefined,
  mark: string,
  ask: (row: Fields) => T | undefined,
): T | undefined {
  const transcript = path ? findSource(path) : "";
  let answer: T | undefined;
  const visit = (block: string, bytesRead: number): boolean => {
    answer = findLast(block, mark, ask);
    return answer === undefined && bytesRead < MAX_BYTES;
  };
  if (typeof transcript !== "string") attempt(() => forEachBlockBackward(transcript, visit));
  return answer;
}

function scan(path: string, format: TranscriptFormat, files: SourceFile[], tail: Tail): void {
  const transcript = findSource(path);
  if (typeof transcript === "string") return;
  const names = new Set<string>();
  for (const file of files) names.add(asBytes(file.path)).add(asBytes(file.real));
  const seeksEdit =
    format.onlyRecordOfEdits && files.some(({ real }) => hasChangedSince(real, statSync(path).birthtimeMs));

  forEachBlockBackward(transcript, (block, bytesRead) => {
    tail.last ??= findLast(block, format.usageMark, (row) => {
      const tokens = format.tokensOf(row);
      return tokens && promptSize(tokens) > 0 ? tokens : undefined;
    });
    for (const name of names) {
      const edits = (row: Fields): true | undefined => format.editedPaths(row).includes(name) || undefined;
      tail.edited ||= Boolean(findLast(block, JSON.stringify(name), edits));
    }
    return !tail.edited && (seeksEdit || !tail.last) && bytesRead < MAX_BYTES;
  });
}

/** A file that has not changed since the conversation began cannot have been edited in it. */
function hasChangedSince(path: string, time: number): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= time;
}

/** Visits runs of whole lines, from the last to the first, for as long as `visit` returns true. */
function forEachBlockBackward(source: SourceFile, visit: (block: string, bytesRead: number) => boolean): void {
  let rest = "";
  let bytesRead = 0;
  openStream(source, new Budget()).readBackward?.((chunk) => {
    bytesRead += chunk.length;
    const start = bytesRead === source.bytes ? 0 : chunk.indexOf("\n");
    const block = start < 0 ? "" : chunk.slice(start) + rest;
    rest = start < 0 ? chunk + rest : chunk.slice(0, start);
    return visit(block, bytesRead);
  });
}

/**
 * Searches a block from its end, and returns the first result that `ask` gives for a row with this mark. Broken rows
 * are skipped.
 */
function findLast<T>(block: string, mark: string, ask: (row: Fields) => T | undefined): T | undefined {
  for (let at = block.includes(mark) ? block.lastIndexOf(mark) : -1; at >= 0; ) {
    const [start, end] = [block.lastIndexOf("\n", at), block.indexOf("\n", at)];
    const answer = ask(asFields(attempt(() => JSON.parse(block.slice(start + 1, end < 0 ? undefined : end)))));
    if (answer !== undefined) return answer;
    at = start < 0 ? -1 : block.lastIndexOf(mark, start);
  }
  return undefined;
}

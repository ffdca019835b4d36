/**
 * An append-only file of JSON entries. A process appends its entry, then reads the file back up to that entry. The
 * order is the same for every process, so parallel hooks agree on what came first, with no lock.
 */
import { constants, fstatSync, writeSync } from "node:fs";
import { attempt, UserError } from "./errors.ts";
import { readLatin1, readText, withPrivateFile } from "./files.ts";

export type Stamped<Entry> = Entry & { writer: string; time: number };

const MAX_BYTES = 16 * 1024 * 1024;

/** Returns the entries up to and including the new one. Throws unless that was stored and read back. */
export function appendToJournal<Entry extends object>(path: string, entry: Entry): Stamped<Entry>[] {
  const own = stampEntry(entry);
  const text = writeEntry(path, own, (fd) => readLatin1(fd, 0, fstatSync(fd).size));
  const at = text.indexOf(own);
  if (at < 0) throw new Error("the entry was not stored");
  return parseEntries(text.slice(0, at + own.length));
}

/** Appends an entry without reading the journal back, for a writer that need not know what came before. */
export function noteInJournal(path: string, entry: object): void {
  writeEntry(path, stampEntry(entry), () => {});
}

/** Writes nothing. A journal that cannot be read counts as empty. */
export function readJournal<Entry>(path: string): Stamped<Entry>[] {
  return parseEntries(attempt(() => readText(path, MAX_BYTES)) ?? "");
}

function stampEntry(entry: object): string {
  return JSON.stringify({ ...entry, writer: `${process.pid}-${Bun.nanoseconds()}`, time: Date.now() });
}

function writeEntry<T>(path: string, line: string, andThen: (fd: number) => T): T {
  return withPrivateFile(path, constants.O_RDWR | constants.O_APPEND, (fd, size) => {
    if (size > MAX_BYTES) throw new UserError(`${path} is full`);
    // A newline on each side keeps a write that was cut short from corrupting its neighbours.
    writeSync(fd, `\n${line}\n`);
    return andThen(fd);
  });
}

function parseEntries<Entry>(text: string): Entry[] {
  const entries: Entry[] = [];
  for (const line of text.split("\n")) {
    try {
      if (line[0] === "{" && line.endsWith("}")) entries.push(JSON.parse(line));
    } catch {
      // This entry's write was cut short, so it is skipped.
    }
  }
  return entries;
}

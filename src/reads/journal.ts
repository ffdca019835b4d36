/**
 * One append-only file a conversation. A hook appends its entry, then replays the file up to that entry. The file's
 * order is the same for every process, so parallel hooks agree, with no lock, on who holds a file back, on which
 * call came twice, and on the running totals.
 */
import { constants, fstatSync, writeSync } from "node:fs";
import { join } from "node:path";
import { readLatin1, withPrivateFile } from "../files.ts";
import { shortHash } from "../text.ts";
import type { Amount } from "./measure.ts";

export interface Entry {
  /** The client's id for the call. Two registrations of the hook see the same one. */
  callId: string | undefined;
  /** What the model gets if the call runs. */
  delivered: Amount;
  /** The files that this call wants to hold back. */
  claims: string[];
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
export function enter(stateDir: string, conversation: string, { callId, delivered, claims }: Entry): Standing {
  const writer = `${Date.now()}-${Bun.nanoseconds()}`;
  const call = callId ? shortHash(callId) : writer;
  // Newlines on both sides and a closing dot keep a write that was cut short from spoiling its neighbours.
  const line = `\n${writer} ${call} ${delivered.lines} ${delivered.bytes} ${claims.map(shortHash).join(",")} .\n`;
  const path = join(stateDir, `${conversation}.calls`);
  const text = withPrivateFile(path, constants.O_RDWR | constants.O_APPEND, (fd, size) => {
    if (size > MAX_JOURNAL_BYTES) throw new Error("the journal is full");
    writeSync(fd, line);
    return readLatin1(fd, 0, fstatSync(fd).size);
  });
  return replay(text, writer);
}

function replay(text: string, ownWriter: string): Standing {
  const calls = new Set<string>();
  const held = new Set<string>();
  const total = { lines: 0, bytes: 0 };
  for (const line of text.split("\n")) {
    if (!line.endsWith(" .")) continue;
    const [writer, call = "", lines, bytes, claimed] = line.split(" ");
    const claims = claimed ? claimed.split(",") : [];
    const duplicate = calls.has(call);
    const holds = !duplicate && claims.length > 0 && !claims.find((file) => held.has(file));
    calls.add(call);
    if (holds) {
      for (const file of claims) held.add(file);
    } else if (!duplicate) {
      total.lines += Number(lines);
      total.bytes += Number(bytes);
    }
    if (writer === ownWriter) return { duplicate, holds, total };
  }
  throw new Error("the entry was not stored");
}

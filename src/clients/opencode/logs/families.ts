/** A log of OpenCode's is a session with the sessions of its subagents, however they are stored. */
import { basename, sep } from "node:path";
import type { Log, ReadingEnd, ReadingOptions } from "../../../core/logs.ts";
import { sum } from "../../../lib/statistics.ts";
import type { MessageReaderState, SessionFacts } from "./reader.ts";

export interface ListedSession extends Pick<SessionFacts, "id" | "parent">, Omit<Log, "path"> {}

/**
 * Lists one log for each family. Its path is its store's, followed by the id of its first session. A session can be
 * given twice, by the tables of 1.x and of 2.x.
 */
export function listFamilies(store: string, sessions: ListedSession[]): Log[] {
  const findRoot = prepareRootSearch(sessions);
  const logs = new Map<string, Log>();
  for (const { id, size, written, born } of sessions) {
    const root = findRoot(id);
    const log = logs.get(root);
    if (log) {
      log.size += size;
      log.written = Math.max(log.written, written);
      log.born = Math.min(log.born, born);
    } else {
      logs.set(root, { path: store + sep + encodeURIComponent(root).replaceAll(".", "%2E"), size, written, born });
    }
  }
  return [...logs.values()].filter(({ size }) => size > 0);
}

/** The subagents of a session that is gone still make up its conversation. */
export function prepareRootSearch(sessions: Pick<SessionFacts, "id" | "parent">[]): (id: string) => string {
  const parents = new Map(sessions.map(({ id, parent }) => [id, parent]));
  return (id) => {
    let root = id;
    // The count ends the search in rows that name each other as parent.
    for (let left = parents.size; left > 0 && parents.get(root); left--) root = parents.get(root) as string;
    return root;
  };
}

export function findRootId({ path }: Log): string {
  return decodeURIComponent(basename(path));
}

/** `first` is the earliest of the family's sessions. */
export function startConversation(root: string, first: SessionFacts | undefined, emit: ReadingOptions["emit"]): void {
  emit({ kind: "start", session: root, cwd: first?.directory });
  emit({ kind: "setup", setup: { version: first?.version } });
}

export function countSkippedRows(states: MessageReaderState[]): Pick<ReadingEnd, "brokenRows" | "unknownRows"> {
  return {
    brokenRows: sum(states.map(({ brokenRows }) => brokenRows)),
    unknownRows: sum(states.map(({ unknownRows }) => unknownRows)),
  };
}

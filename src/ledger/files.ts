/** Finds the clients' log files. */
import { statSync } from "node:fs";
import { join, sep } from "node:path";
import type { ClientWith } from "../core/client.ts";
import { attempt } from "../lib/errors.ts";
import { realTarget } from "../lib/files.ts";
import { dig, type Env } from "../lib/values.ts";
import type { NoteTakers } from "./part.ts";

export interface LogReaders {
  clients: ClientWith<"logs">[];
  noteTakers?: NoteTakers;
}

export interface LogFile {
  path: string;
  /** The client's id. */
  client: string;
  size: number;
  /** When it was last written and when it was made, in milliseconds since 1970. */
  written: number;
  born: number;
}

type Clients = Pick<LogReaders, "clients"> & { env: Env };

/** A file has the same path however its client's folder is reached. */
export function listLogFiles({ clients, env }: Clients): LogFile[] {
  const files = new Map<string, LogFile>();
  for (const { id: client, logs } of clients) {
    const folders = logs.folders(env).map((given) => ({ given: join(given, sep), real: resolveFolder(given) }));
    for (const listed of logs.files(env)) {
      const folder = folders.find(({ given }) => listed.startsWith(given));
      const path = folder ? join(folder.real, listed.slice(folder.given.length)) : listed;
      const stats = attempt(() => statSync(path));
      if (!stats?.isFile()) continue;
      files.set(path, { path, client, size: stats.size, written: stats.mtimeMs, born: stats.birthtimeMs });
    }
  }
  return [...files.values()];
}

/** Each ends with a separator. */
export function listLogFolders({ clients, env }: Clients): string[] {
  return clients.flatMap(({ logs }) => logs.folders(env).map(resolveFolder));
}

/** Parents before their subagents, and originals before their forks. */
export function compareFiles(a: Pick<LogFile, "path" | "born">, b: Pick<LogFile, "path" | "born">): number {
  return (
    countFolders(a.path) - countFolders(b.path) || a.born - b.born || Number(a.path > b.path) - Number(a.path < b.path)
  );
}

/** A file that was last written before a period holds nothing of it. */
export function isWrittenSince({ written }: Pick<LogFile, "written">, since: number | undefined): boolean {
  return since === undefined || since >= Date.now() || written >= since;
}

/** Undefined if the system refuses a read. Any other error is a fault of ours, and is thrown. */
export function tryReading<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!dig(error, "syscall")) throw error;
    return undefined;
  }
}

function resolveFolder(folder: string): string {
  return join(attempt(() => realTarget(folder)) ?? folder, sep);
}

function countFolders(path: string): number {
  let count = 0;
  for (let at = path.indexOf(sep); at >= 0; at = path.indexOf(sep, at + 1)) count++;
  return count;
}

/** Finds the clients' logs. */
import { sep } from "node:path";
import type { ClientWith } from "../core/client.ts";
import type { Log } from "../core/logs.ts";
import { attempt } from "../lib/errors.ts";
import { realTarget } from "../lib/files.ts";
import type { Env } from "../lib/values.ts";

/** Whose logs are read, and where they are looked for. */
export interface LogSource {
  clients: ClientWith<"logs">[];
  env: Env;
  /** Is called with the share of the logs that has been read. */
  progress?(share: number): void;
}

/** A folder of logs that is in use. */
export interface LogFolder {
  /** The client's id. */
  client: string;
  /** The folder as the client names it. `real` has its links resolved, and is what each log's path starts with. */
  given: string;
  real: string;
  /** The folder is one of the client's `appFolders`. */
  isInApp?: boolean;
}

export interface ClientLog extends Log {
  client: string;
}

export interface FoundLogs {
  folders: LogFolder[];
  logs: ClientLog[];
  /** The places in those folders that could not be listed. */
  unlisted: string[];
}

/** Lists the logs by their real paths, so that a log has one path however its folder is reached. */
export function findLogs({ clients, env }: LogSource): FoundLogs {
  const folders: LogFolder[] = [];
  const logs = new Map<string, ClientLog>();
  const unlisted = new Set<string>();
  for (const { id: client, logs: source } of clients) {
    const apps = source.appFolders?.(env) ?? [];
    for (const given of new Set([...source.folders(env), ...apps])) {
      const real = attempt(() => realTarget(given)) ?? given;
      folders.push({ client, given, real, isInApp: apps.includes(given) || undefined });
      for (const log of source.list(real, (path) => unlisted.add(path))) logs.set(log.path, { ...log, client });
    }
  }
  return { folders, logs: [...logs.values()], unlisted: [...unlisted] };
}

export function findFolder(
  folders: LogFolder[],
  { client, path }: Pick<ClientLog, "client" | "path">,
): LogFolder | undefined {
  return folders.find(({ client: id, real }) => id === client && path.startsWith(real) && path[real.length] === sep);
}

/** Sorts parents before their subagents, and originals before their forks. */
export function sortLogs<Sorted extends Pick<Log, "path" | "born">>(logs: Sorted[]): Sorted[] {
  return logs
    .map((log) => ({ log, depth: log.path.split(sep).length }))
    .sort(
      (a, b) =>
        a.depth - b.depth ||
        a.log.born - b.log.born ||
        Number(a.log.path > b.log.path) - Number(a.log.path < b.log.path),
    )
    .map(({ log }) => log);
}

/** A log that was last written before a period holds nothing of it. */
export function isWrittenSince({ written }: Pick<Log, "written">, since: number | undefined): boolean {
  return since === undefined || since >= Date.now() || written >= since;
}

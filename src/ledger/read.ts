/** Finds the clients' logs that are in scope, and reads them into a ledger. */
import { realpathSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import type { ClientWith } from "../core/client.ts";
import type { Ledger } from "../core/ledger.ts";
import { attempt } from "../lib/errors.ts";
import { isAtOrUnder } from "../lib/files.ts";
import { findCheckout, findMainWorktree } from "../lib/git.ts";
import { sum } from "../lib/statistics.ts";
import { dig, type Env } from "../lib/values.ts";
import { assembleLedger } from "./assemble.ts";
import { type LogPart, type NoteTakers, readPart } from "./part.ts";

export interface LogScope {
  /** Only conversations that were started in this repository. Undefined is all. */
  root: string | undefined;
  /** Milliseconds since 1970. */
  since: number | undefined;
}

/** Where logs are looked for, and who is told as they are read. */
export interface LogSource {
  clients: ClientWith<"logs">[];
  env: Env;
  noteTakers?: NoteTakers;
  progress?(share: number): void;
}

export interface SkippedRows {
  broken_rows: number;
  unknown_rows: number;
  unreadable_files: number;
}

export interface LedgerReading {
  ledger: Ledger;
  /** Whether there was any log at all, in scope or not. */
  found: boolean;
  skipped: SkippedRows;
}

interface LogFile {
  path: string;
  stats: Stats;
  client: ClientWith<"logs">;
}

export function readLedger({ root, since }: LogScope, source: LogSource): LedgerReading {
  const all = listLogFiles(source);
  // A file that was last written before the period holds nothing of it.
  const earliest = since !== undefined && since < Date.now() ? since : 0;
  const files = all.filter(({ stats }) => stats.mtimeMs >= earliest);
  const skipped = { broken_rows: 0, unknown_rows: 0, unreadable_files: 0 };
  return { ledger: assembleLedger(readParts(files, root, source, skipped), since), found: all.length > 0, skipped };
}

/** Parents before their subagents, and originals before their forks. */
function listLogFiles({ clients, env }: LogSource): LogFile[] {
  const files = clients.flatMap((client) =>
    client.logs.files(env).flatMap((path) => {
      const stats = attempt(() => statSync(path));
      return stats?.isFile() ? [{ path, stats, client }] : [];
    }),
  );
  const depth = ({ path }: LogFile): number => path.split(sep).length;
  return files.sort((a, b) => depth(a) - depth(b) || a.stats.birthtimeMs - b.stats.birthtimeMs);
}

/** The parts that are in scope. A conversation's first file decides for all of its files. */
function* readParts(
  files: LogFile[],
  root: string | undefined,
  { noteTakers = {}, progress }: LogSource,
  skipped: SkippedRows,
): Generator<LogPart> {
  const verdicts = new Map<string | undefined, boolean>([[undefined, !root]]);
  const total = sum(files.map(({ stats }) => stats.size));
  let done = 0;
  for (const { path, stats, client } of files) {
    const isWanted = ({ conversation, cwd }: LogPart): boolean => {
      const verdict =
        verdicts.get(conversation) ??
        Boolean(!root || (cwd ? isInside(root, cwd) : client.logs.isFiledUnder?.(path, root)));
      verdicts.set(conversation, verdict);
      return verdict;
    };
    try {
      const part = readPart(path, client, noteTakers, isWanted);
      if (isWanted(part)) {
        skipped.broken_rows += part.brokenRows;
        skipped.unknown_rows += part.unknownRows;
        yield part;
      }
    } catch (error) {
      if (!dig(error, "syscall")) throw error;
      skipped.unreadable_files++;
    }
    done += stats.size;
    progress?.(done / (total || 1));
  }
}

/** A repository's linked worktrees count as part of it. */
function isInside(root: string, cwd: string): boolean {
  const real = attempt(() => realpathSync.native(cwd)) ?? cwd;
  const main = (folder: string): string => findMainWorktree(folder) ?? folder;
  return isAtOrUnder(root, real) || main(findCheckout(real)) === main(root);
}

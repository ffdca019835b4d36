/** Goes through the clients' logs once, and keeps each request once. */
import { realpathSync, type Stats, statSync } from "node:fs";
import { sep } from "node:path";
import type { ClientWith } from "../core/client.ts";
import type { LogEvent, Logs, UsageRecord } from "../core/logs.ts";
import { contextAfter } from "../core/prices.ts";
import { attempt } from "../lib/errors.ts";
import { isAtOrUnder } from "../lib/files.ts";
import { findCheckout, findMainWorktree } from "../lib/git.ts";
import { eachRow } from "../lib/json-lines.ts";
import { sum } from "../lib/statistics.ts";
import { shortHash } from "../lib/text.ts";
import { dig, type Env } from "../lib/values.ts";

export interface Scope {
  /** Only conversations that were started in this repository. Undefined is all. */
  root: string | undefined;
  /** Milliseconds since 1970. */
  since: number | undefined;
  clients: ClientWith<"logs">[];
  env: Env;
}

export interface Conversation {
  /** Hashed, as in the decision log. */
  id: string;
  client: ClientWith<"logs">;
  cwd: string | undefined;
  files: string[];
  /** Those that no earlier conversation has: a fork's copies stay with the original. */
  requests: UsageRecord[];
  /** False where the client, in an older version, logged no request. */
  logsUsage: boolean;
}

export interface Skipped {
  broken_rows: number;
  unknown_rows: number;
  unreadable_files: number;
}

export interface Scan {
  conversations: Conversation[];
  /** Whether there was any log at all, in scope or not. */
  found: boolean;
  skipped: Skipped;
}

export interface Watcher {
  progress?(share: number): void;
  /** Asks for tool calls too. It is called for each file, and what it returns is given that file's events. */
  follow?(conversation: Conversation): Follower;
}

export interface Follower {
  /** A request comes once. While a file is repeating requests of another, none of its events comes. */
  event(event: LogEvent): void;
  end(): void;
}

type Start = Extract<LogEvent, { kind: "start" }>;

interface LogFile {
  path: string;
  stats: Stats;
  client: ClientWith<"logs">;
  log: Logs;
}

/** What a scan has gathered so far. A conversation that is out of scope is undefined. */
interface Ledger {
  conversations: Map<string, Conversation | undefined>;
  requests: Map<string, UsageRecord>;
  skipped: Skipped;
}

/** `only` narrows it to these files. */
export function scanUsage(scope: Scope, watcher: Watcher = {}, only?: Set<string>): Scan {
  const all = logFiles(scope).filter(({ path }) => !only || only.has(path));
  // A file that was last written before the period holds nothing of it.
  const earliest = scope.since !== undefined && scope.since < Date.now() ? scope.since : 0;
  const files = all.filter(({ stats }) => stats.mtimeMs >= earliest);
  const total = sum(files.map(({ stats }) => stats.size));
  const skipped = { broken_rows: 0, unknown_rows: 0, unreadable_files: 0 };
  const ledger: Ledger = { conversations: new Map(), requests: new Map(), skipped };
  let done = 0;
  for (const file of files) {
    try {
      scanFile(file, scope, ledger, watcher);
    } catch (error) {
      if (!dig(error, "syscall")) throw error;
      skipped.unreadable_files++;
    }
    done += file.stats.size;
    watcher.progress?.(done / (total || 1));
  }
  return {
    conversations: [...ledger.conversations.values()].filter((one) => one !== undefined),
    found: all.length > 0,
    skipped,
  };
}

/** Parents before their subagents, and originals before their forks. */
function logFiles({ clients, env }: Scope): LogFile[] {
  const files = clients.flatMap((client) => {
    const log = client.logs;
    return (log?.files(env) ?? []).flatMap((path) => {
      const stats = attempt(() => statSync(path));
      return log && stats?.isFile() ? [{ path, stats, client, log }] : [];
    });
  });
  const depth = ({ path }: LogFile): number => path.split(sep).length;
  return files.sort((a, b) => depth(a) - depth(b) || a.stats.birthtimeMs - b.stats.birthtimeMs);
}

function scanFile(file: LogFile, scope: Scope, ledger: Ledger, { follow }: Watcher): void {
  const read = file.log.reader(file.path, Boolean(follow));
  const own = new Set<UsageRecord>();
  const skipped = { broken: 0, unknown: 0 };
  let conversation: Conversation | undefined;
  let follower: Follower | undefined;
  let wanted = true;
  let foreign = false;

  eachRow(file.path, follow ? file.log.marks.tools : file.log.marks.usage, (row) => {
    const events = row && read(row);
    if (!events) skipped[row ? "unknown" : "broken"]++;
    for (const event of events ?? []) {
      if (event.kind === "start") {
        conversation = conversationOf(file, event, scope, ledger);
        wanted = conversation !== undefined;
        follower = conversation && follow?.(conversation);
      } else if (event.kind === "request" && conversation) {
        conversation.logsUsage = true;
        const kept = keep(event.record, conversation, scope, ledger);
        if (kept === event.record) own.add(kept);
        foreign = !kept || !own.has(kept);
        if (kept === event.record) follower?.event(event);
      } else if (!foreign) {
        follower?.event(event);
      }
    }
    return wanted;
  });
  follower?.end();
  if (!conversation && (scope.root || !wanted)) return;
  ledger.skipped.broken_rows += skipped.broken;
  ledger.skipped.unknown_rows += skipped.unknown;
}

/** The conversation that a file belongs to. Its first file decides whether it is in scope. */
function conversationOf(
  file: LogFile,
  { session, cwd }: Start,
  { root }: Scope,
  ledger: Ledger,
): Conversation | undefined {
  const id = shortHash(session);
  if (!ledger.conversations.has(id)) {
    const inScope = !root || (cwd ? isInside(root, cwd) : file.log.isFiledUnder?.(file.path, root));
    ledger.conversations.set(
      id,
      inScope ? { id, client: file.client, cwd, files: [], requests: [], logsUsage: false } : undefined,
    );
  }
  const conversation = ledger.conversations.get(id);
  conversation?.files.push(file.path);
  return conversation;
}

/** The record that stands for this request. A streamed answer is logged several times, its figures growing. */
function keep(
  record: UsageRecord,
  conversation: Conversation,
  { since }: Scope,
  { requests }: Ledger,
): UsageRecord | undefined {
  if (since !== undefined && !(record.time >= since)) return undefined;
  const earlier = requests.get(record.id);
  if (!earlier) {
    requests.set(record.id, record);
    conversation.requests.push(record);
    return record;
  }
  if (contextAfter(record.tokens) > contextAfter(earlier.tokens)) earlier.tokens = record.tokens;
  return earlier;
}

/** A repository's linked worktrees count as part of it. */
function isInside(root: string, cwd: string): boolean {
  const real = attempt(() => realpathSync.native(cwd)) ?? cwd;
  const main = (folder: string): string => findMainWorktree(folder) ?? folder;
  return isAtOrUnder(root, real) || main(findCheckout(real)) === main(root);
}

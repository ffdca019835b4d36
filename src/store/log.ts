import {
  constants,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { ensureFolder, type Project } from "../config/project.ts";
import { mayHoldLog } from "../core/own-files.ts";
import type { Route } from "../levers/router/terms.ts";
import { attempt } from "../lib/errors.ts";
import { withPrivateFile } from "../lib/files.ts";
import { printable } from "../lib/text.ts";

export type Outcome =
  | "audit"
  | "capped"
  | "cumulative_exceeded"
  | "degraded"
  | "explore_routed"
  | "no_outline"
  | "not_worth_it"
  | "outline"
  | "outline_exhausted"
  | "recovery_unavailable"
  | "redirect"
  | "redirect_exhausted"
  | "would_redirect"
  | "write_refused"
  | `${"would_" | ""}route_${Route}`
  | "classifier"
  | "classifier_fallback"
  | "spawn_denied"
  | "spawn_routed";

export interface LogLine {
  outcome: Outcome;
  rule: string;
  detail: string;
  target: string;
}

export const ROTATE_BYTES = 5 * 1024 * 1024;
const MAX_FIELD_LENGTH = 4096;
const STALE_LOCK_MILLISECONDS = 60_000;

/** One write a line, so that parallel hooks never interleave. A log that cannot be written costs only the line. */
export function appendLog({ root, logPath }: Project, { outcome, rule, detail, target }: LogLine): void {
  if (!logPath) return;
  const time = `${new Date().toISOString().slice(0, 19)}Z`;
  const line = `${[time, outcome, rule, escapeField(detail), escapeField(target)].join("\t")}\n`;
  attempt(() => {
    ensureFolder(root, dirname(logPath));
    attempt(() => rotate(logPath));
    withPrivateFile(logPath, constants.O_WRONLY | constants.O_APPEND, (fd) => {
      const bytes = new TextEncoder().encode(line);
      const written = writeSync(fd, bytes);
      // On a full disk, the start of a line would run into the next one.
      if (written < bytes.length) ftruncateSync(fd, fstatSync(fd).size - written);
      fchmodSync(fd, 0o600);
    });
  });
}

/** How every line's detail ends. */
export function signature(client: string, conversation = "-"): string {
  return `client=${client} conversation=${conversation}`;
}

/** The log's files, oldest first. */
export function logFiles(logPath: string): [previous: string, current: string] {
  return [`${logPath}.1`, logPath];
}

export function unescapeField(field: string): string {
  return field.replace(/\\(u[0-9a-f]{4}|[\\bfnrt])/g, (sequence) => JSON.parse(`"${sequence}"`));
}

function escapeField(text: string): string {
  return printable(text.slice(0, MAX_FIELD_LENGTH).replaceAll("\\", "\\\\"));
}

/** Under a lock: a second rename would replace the full log with the nearly empty new one. */
function rotate(logPath: string): void {
  const isFull = (): boolean => (lstatSync(logPath, { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_BYTES;
  if (!isFull() || !mayHoldLog(logFiles(logPath)[0])) return;
  const lock = `${logPath}.lock`;
  const taken = lstatSync(lock, { throwIfNoEntry: false });
  if (taken && Date.now() - taken.mtimeMs > STALE_LOCK_MILLISECONDS) rmdirSync(lock);
  mkdirSync(lock);
  try {
    if (isFull()) renameSync(logPath, logFiles(logPath)[0]);
  } finally {
    rmdirSync(lock);
  }
}

/** The decision log: one line of five tab-separated fields for each thing that the hook did. */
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
import type { Group } from "../core/config.ts";
import type { LogLine } from "../core/lever.ts";
import { mayHoldLog } from "../core/own-files.ts";
import type { Project } from "../core/project.ts";
import { ensureFolder } from "../core/project.ts";
import { attempt } from "../lib/errors.ts";
import { withPrivateFile } from "../lib/files.ts";
import { printable, shortHash } from "../lib/text.ts";

/** Who a line is about. These fields come last in its details. */
export interface Author {
  group?: Group;
  client: string;
  conversation?: string;
}

export const ROTATE_BYTES = 5 * 1024 * 1024;
const MAX_FIELD_LENGTH = 4096;
const STALE_LOCK_MILLISECONDS = 60_000;

/**
 * Appends a line in one write, so that parallel hooks never interleave. If the log cannot be written, only the line is
 * lost.
 */
export function appendLog(project: Project, author: Author, logged: LogLine): void {
  const { logPath } = project;
  const repository = project.scope === "user" ? shortHash(project.root) : undefined;
  if (!logPath) return;
  const time = `${new Date().toISOString().slice(0, 19)}Z`;
  const { outcome, rule, target = "-" } = logged;
  const line = `${[time, outcome, rule, escapeField(formatDetail(logged, author, repository)), escapeField(target)].join("\t")}\n`;
  attempt(() => {
    ensureFolder(project, dirname(logPath));
    attempt(() => rotate(logPath));
    withPrivateFile(logPath, constants.O_WRONLY | constants.O_APPEND, (fd) => {
      const bytes = new TextEncoder().encode(line);
      const written = writeSync(fd, bytes);
      // On a full disk a partial line is removed, or it would run into the next one.
      if (written < bytes.length) ftruncateSync(fd, fstatSync(fd).size - written);
      fchmodSync(fd, 0o600);
    });
  });
}

/** The log's files, oldest first. */
export function listLogFiles(logPath: string): [previous: string, current: string] {
  return [`${logPath}.1`, logPath];
}

export function unescapeField(field: string): string {
  if (!field.includes("\\")) return field;
  return field.replace(/\\(u[0-9a-f]{4}|[\\bfnrt])/g, (sequence) => JSON.parse(`"${sequence}"`));
}

/** The `key=value` words of a detail field. */
export function parseDetails(detail: string): Record<string, string | undefined> {
  const details: Record<string, string> = {};
  for (const word of detail.split(" ")) {
    const equals = word.indexOf("=");
    if (equals > 0) details[word.slice(0, equals)] = word.slice(equals + 1);
  }
  return details;
}

/** The user's log serves every repository, so its lines carry a hash of the one that they are about. */
function formatDetail(
  { text, details }: LogLine,
  { group, client, conversation = "-" }: Author,
  repository?: string,
): string {
  const pairs = Object.entries({ ...details, repository, group, client, conversation }).filter(
    ([, value]) => value !== undefined,
  );
  return [text, ...pairs.map((pair) => pair.join("="))].filter(Boolean).join(" ");
}

function escapeField(text: string): string {
  return printable(text.slice(0, MAX_FIELD_LENGTH).replaceAll("\\", "\\\\"));
}

/** Rotates the log under a lock, since a second rename would replace the full log with the nearly empty new one. */
function rotate(logPath: string): void {
  const isFull = (): boolean => (lstatSync(logPath, { throwIfNoEntry: false })?.size ?? 0) >= ROTATE_BYTES;
  if (!isFull() || !mayHoldLog(listLogFiles(logPath)[0])) return;
  const lock = `${logPath}.lock`;
  const taken = lstatSync(lock, { throwIfNoEntry: false });
  if (taken && Date.now() - taken.mtimeMs > STALE_LOCK_MILLISECONDS) rmdirSync(lock);
  mkdirSync(lock);
  try {
    if (isFull()) renameSync(logPath, listLogFiles(logPath)[0]);
  } finally {
    rmdirSync(lock);
  }
}

import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { attempt, UserError } from "./errors.ts";
import type { Env } from "./values.ts";

let watchedPaths: Set<string> | undefined;

/** The text of a regular file, without a byte-order mark; undefined if there is no such file. */
export function readText(path: string, maxBytes: number): string | undefined {
  const text = isPresent(path, maxBytes) ? readFileSync(path, "utf8") : undefined;
  return text?.startsWith("\uFEFF") ? text.slice(1) : text;
}

/** A text file that the user named on the command line. */
export function readUserText(path: string, maxBytes: number): string {
  const text = readText(path, maxBytes);
  if (text === undefined) throw new UserError(`${path} does not exist`);
  if (text.includes("\0")) throw new UserError(`${path} is not UTF-8 text`);
  return text;
}

export function readBytes(path: string, maxBytes: number): Buffer | undefined {
  return isPresent(path, maxBytes) ? readFileSync(path) : undefined;
}

/** Runs `use`, and lists the files that it read whole or looked for. One watch can run at a time. */
export async function watchReads<T>(use: () => Promise<T>): Promise<{ result: T; paths: string[] }> {
  watchedPaths = new Set();
  try {
    return { result: await use(), paths: [...watchedPaths] };
  } finally {
    watchedPaths = undefined;
  }
}

/**
 * Caches a reading of settings for as long as a watch runs. A plan asks for them hundreds of times, and changes none. The
 * result is shared, so it must not be modified.
 */
export function memoizedInWatch<T>(read: (cwd: string | undefined, env: Env) => T): typeof read {
  const byWatch = new WeakMap<object, WeakMap<Env, Map<string | undefined, T>>>();
  return (cwd, env) =>
    watchedPaths
      ? byWatch
          .getOrInsertComputed(watchedPaths, () => new WeakMap())
          .getOrInsertComputed(env, () => new Map())
          .getOrInsertComputed(cwd, () => read(cwd, env))
      : read(cwd, env);
}

/**
 * Reads up to `length` bytes of an open file, one character each. Allocating is slow, so a loop should pass its own
 * buffer.
 */
export function readLatin1(fd: number, position: number, length: number, buffer = Buffer.allocUnsafe(length)): string {
  return buffer.toString("latin1", 0, readSync(fd, buffer, 0, length, position));
}

/** Runs `use` on a private (0600) regular file, creating it if need be. Never follows a link or waits on a FIFO. */
export function withPrivateFile<T>(path: string, flags: number, use: (fd: number, size: number) => T): T {
  const fd = openSync(path, flags | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new UserError(`${path} is not a regular file`);
    return use(fd, stats.size);
  } finally {
    closeSync(fd);
  }
}

/** Where a write to the absolute `path` would land, existing or not. Throws on a dangling or looping link. */
export function realTarget(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  return join(realTarget(dirname(path)), basename(path));
}

/** Whether two absolute paths lead to one place. */
export function isSamePath(a: string, b: string): boolean {
  return a === b || (attempt(() => realTarget(a) === realTarget(b)) ?? false);
}

export function isAtOrUnder(folder: string, path: string): boolean {
  return (path + sep).startsWith(join(folder, sep));
}

/**
 * Whether a real path is one of the repository's working files. Files in `.git` are not, since git can execute them.
 */
export function isInRepository(root: string, path: string): boolean {
  const prefix = root.endsWith(sep) ? root : root + sep;
  return path.startsWith(prefix) && !(path.slice(prefix.length - 1) + sep).toLowerCase().includes(`${sep}.git${sep}`);
}

/** Whether a file exists. It throws for a file that would be unsafe to read whole. */
function isPresent(path: string, maxBytes: number): boolean {
  watchedPaths?.add(path);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  if (!stats.isFile()) throw new UserError(`${path} is not a regular file`);
  if (stats.size > maxBytes) throw new UserError(`${path} is over the limit of ${maxBytes} bytes`);
  return true;
}

/** A folder and those above it, nearest first. */
export function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

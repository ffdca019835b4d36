/** The one way in which commands write files. The hook's log and state go through `withPrivateFile` instead. */
import {
  appendFileSync,
  chmodSync,
  chownSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, extname, join, resolve } from "node:path";
import { attempt, messageOf, UserError } from "./errors.ts";
import { isInRepository, realTarget } from "./files.ts";
import { findLinkOwners } from "./links.ts";

type Content = string | Uint8Array;

export const TEMPORARY_SUFFIX = ".token-optimizer-tmp";
/**
 * Matches the ending of a temporary file's name. 0.3.0 put no process id in it. The ending can come twice, since a new
 * program's temporary file is itself written through a temporary file.
 */
const TEMPORARY_ENDING = /^(?:(?:\.(\d+))?\.token-optimizer-tmp)+$/;

/** These stand for a stream that is already open, even where it is redirected to a regular file. */
const OPEN_STREAM = /^\/(dev\/(std(out|err)|fd\/\d+)|proc\/\w+\/fd\/\d+)$/;

/**
 * Returns where a write to `given` would land. A repository's link must stay among its working files, and lead to a
 * file of the same type, so that a write to `report.html` cannot overwrite `.env`.
 */
export function resolveWritable(given: string): string {
  const path = resolve(given);
  if (OPEN_STREAM.test(path)) return path;
  const target = attempt(() => realTarget(path));
  const refuse = (cause: string): UserError => new UserError(`${given} ${cause}; nothing was written`);
  if (!target) throw refuse("cannot be reached: part of its path is a broken link or not a folder");
  for (const repository of findLinkOwners(path)) {
    if (!isInRepository(repository, target))
      throw refuse(`leads through a link to ${target}, outside the repository's files`);
    if (extname(target) !== extname(path)) throw refuse(`is a link to ${target}, a file of another type`);
  }
  return target;
}

/** Writes a whole file. A device or a pipe is written in place. */
export function writeFile(given: string, content: Content): void {
  const target = resolveWritable(given);
  try {
    const isStream = OPEN_STREAM.test(target) || statSync(target, { throwIfNoEntry: false })?.isFile() === false;
    if (isStream) writeFileSync(target, content);
    else replaceFile(target, content);
  } catch (error) {
    throw new UserError(`could not write ${given}: ${messageOf(error).replace(temporaryFor(target), target)}`);
  }
}

/** Appends in one write, and makes the folder if need be. */
export function appendToFile(given: string, text: string): void {
  const target = resolveWritable(given);
  mkdirSync(dirname(target), { recursive: true });
  appendFileSync(target, text, { flush: true });
}

/** Replaces a file atomically, and follows no link. The file keeps the mode and the owner of `like`. */
export function replaceFile(
  path: string,
  content: Content,
  like = statSync(path, { throwIfNoEntry: false }),
  newMode = 0o666,
): void {
  const temporary = temporaryFor(path);
  for (const leftover of listLeftovers(path)) rmSync(leftover, { force: true });
  try {
    writeFileSync(temporary, content, { flag: "wx", flush: true, mode: like?.mode ?? newMode });
    if (like) attempt(() => chownSync(temporary, like.uid, like.gid));
    if (like) chmodSync(temporary, like.mode);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Puts a program in place, with its folder, while the old one may be running. */
export function replaceProgram(path: string, content: Uint8Array): void {
  const [folder, staged] = [dirname(path), temporaryFor(path)];
  mkdirSync(folder, { recursive: true });
  for (const leftover of listLeftovers(path)) attempt(() => rmSync(leftover));
  try {
    replaceFile(staged, content, undefined, 0o755);
    // Windows lets a running program be renamed, but neither replaced nor deleted.
    if (process.platform === "win32" && statSync(path, { throwIfNoEntry: false })?.isFile())
      setFileAside(path, "replaced");
    renameSync(staged, path);
  } finally {
    rmSync(staged, { force: true });
  }
  const isSetAside = (name: string): boolean => name.replace(/\d{13}$/, "") === `${basename(path)}.replaced-`;
  for (const name of readdirSync(folder).filter(isSetAside)) attempt(() => rmSync(join(folder, name)));
}

/** Makes an empty file that only the user can read, and its folder, unless the file is there. */
export function ensurePrivateFile(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  appendFileSync(path, "", { mode: 0o600 });
}

/** Moves a file within one drive, and makes its new folder. Returns false if another process has taken it meanwhile. */
export function moveFile(from: string, to: string): boolean {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (statSync(from, { throwIfNoEntry: false })) throw error;
    return false;
  }
}

/** Renames a file, with the reason and the time in its new name, and returns that. */
export function setFileAside(path: string, reason: string): string {
  const aside = `${path}.${reason}-${Date.now()}`;
  renameSync(path, aside);
  return aside;
}

/** Names a path's temporary file. Each process has its own, so that none puts another's half-written file in place. */
export function temporaryFor(path: string, pid = process.pid): string {
  return `${path}.${pid}${TEMPORARY_SUFFIX}`;
}

/** Lists the temporary files of a path that killed runs have left. A running process's files are left out. */
export function listLeftovers(path: string): string[] {
  const [folder, name] = [dirname(path), basename(path)];
  const isLeftover = (other: string): boolean => {
    const found = other.startsWith(name) ? TEMPORARY_ENDING.exec(other.slice(name.length)) : null;
    const pid = Number(found?.[1]);
    return found !== null && (!pid || pid === process.pid || !attempt(() => process.kill(pid, 0)));
  };
  return (attempt(() => readdirSync(folder)) ?? []).filter(isLeftover).map((other) => join(folder, other));
}

/**
 * Writes a file without checks. Use it only in a temporary folder that this process made, which no repository controls.
 */
export function writeScratchFile(path: string, content: Content): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Opens a private file and unlinks it at once, so that it disappears when the process ends, however it ends. */
export function openNamelessFile(): { fd: number; append(content: Content): void } {
  const path = join(tmpdir(), `token-optimizer-${crypto.randomUUID()}`);
  const fd = openSync(path, "ax+", 0o600);
  rmSync(path);
  return { fd, append: (content) => writeFileSync(fd, content) };
}

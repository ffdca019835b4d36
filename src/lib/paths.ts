import path, { posix, win32 } from "node:path";
import { asFields } from "./values.ts";

/** Whether a path starts with a drive or a network share. */
export function isWindowsPath(name: string): boolean {
  return /^([a-z]:|\\\\)/i.test(name);
}

/** The path functions that suit a folder. A log that was written on Windows may be read anywhere. */
export function pathRulesOf(folder: string | undefined): typeof win32 {
  return folder && isWindowsPath(folder) ? win32 : path;
}

/** The Windows form of a path on a drive as Git Bash or Cygwin spell it, such as `/c/src`. Undefined for any other. */
export function translateDrivePath(name: string): string | undefined {
  const [, drive, rest = ""] = /^(?:\/cygdrive)?\/([a-z])(?:\/(.*))?$/is.exec(name) ?? [];
  return drive && `${drive.toUpperCase()}:\\${rest.replaceAll("/", "\\")}`;
}

/** The absolute path that an agent's tool was given. An agent on Windows may spell it as its Git Bash does. */
export function resolveToolPath(cwd: string, name: string): string {
  // A POSIX folder skips the regular expressions below, since the hook calls this for every read.
  if (cwd.startsWith("/")) return posix.resolve(cwd, name);
  return pathRulesOf(cwd).resolve(cwd, (isWindowsPath(cwd) && translateDrivePath(name)) || name);
}

/** What a client's table holds for a folder. On Windows, each client spells its keys with its own slashes and case. */
export function findByFolder(table: unknown, folder: string): unknown {
  const entries = asFields(table);
  if (!isWindowsPath(folder)) return entries[folder];
  const normalise = (name: string): string => win32.toNamespacedPath(name).toLowerCase();
  return Object.entries(entries).find(([key]) => isWindowsPath(key) && normalise(key) === normalise(folder))?.[1];
}

import path, { win32 } from "node:path";

/** Whether a path starts with a drive or a network share. */
export function isWindowsPath(name: string): boolean {
  return /^([a-z]:|\\\\)/i.test(name);
}

/** The path functions that suit a folder. A log that was written on Windows may be read anywhere. */
export function pathRulesOf(folder: string | undefined): typeof win32 {
  return folder && isWindowsPath(folder) ? win32 : path;
}

/** Tells the telemetry from the other files in what the user names. Each file is listed and opened once. */
import { accessSync, constants, statSync } from "node:fs";
import { basename } from "node:path";
import { attempt } from "../../../lib/errors.ts";
import type { Fields } from "../../../lib/values.ts";
import { statPath, walkFiles } from "../../../lib/walk.ts";
import { TEMPORARY_SUFFIX } from "../../../lib/write.ts";
import { forEachMessage, type Opening, readFileOpening } from "./files.ts";
import { readBatches } from "./otlp.ts";

export interface TelemetryFile extends Opening {
  path: string;
  size: number;
  born: number;
}

/** A file or a folder that the user named, and what it holds. Every path starts with `given`. */
export interface NamedPlace {
  given: string;
  isFolder: boolean;
  telemetry: TelemetryFile[];
  otherFiles: string[];
  unreadableFolders: string[];
}

/** How many messages are tried to recognise a file, since it can start in the middle of one. */
const SNIFFED_MESSAGES = 3;

/**
 * Sorts a named file, or a folder's files, into telemetry and others. It skips hidden files, which are the system's or
 * a sync tool's, and exports that are being written.
 */
export function surveyPlace(given: string): NamedPlace {
  const isFolder = statPath(given)?.isDirectory() ?? false;
  const place: NamedPlace = { given, isFolder, telemetry: [], otherFiles: [], unreadableFolders: [] };
  const isShown = (path: string): boolean => !basename(path).startsWith(".") && !path.endsWith(TEMPORARY_SUFFIX);
  const canEnter = (folder: string): boolean => {
    const isReadable = attempt(() => accessSync(folder, constants.R_OK | constants.X_OK) ?? true) ?? false;
    if (!isReadable) place.unreadableFolders.push(folder);
    return isReadable;
  };
  const listFiles = (): string[] =>
    canEnter(given) ? [...walkFiles(given, (folder) => isShown(folder) && canEnter(folder))].filter(isShown) : [];
  for (const path of isFolder ? listFiles() : [given]) {
    const file = attempt(() => sniffFile(path));
    if (file) place.telemetry.push(file);
    else place.otherFiles.push(path);
  }
  return place;
}

function sniffFile(path: string): TelemetryFile | undefined {
  const opening = readFileOpening(path);
  let [seen, isFound] = [0, false];
  forEachMessage(path, opening.packing, 0, Infinity, (message: Fields | undefined) => {
    isFound = message !== undefined && readBatches(message) !== undefined;
    return !isFound && ++seen < SNIFFED_MESSAGES;
  });
  if (!isFound) return undefined;
  const { size, birthtimeMs: born } = statSync(path);
  return { path, size, born, ...opening };
}

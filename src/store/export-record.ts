/** How the last export to the shared folder went. The hook and `status` read this, and never the folder, which can hang. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { findUserPlaces } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { asFields, asText, type Env } from "../lib/values.ts";
import { replaceFile } from "../lib/write.ts";

export interface ExportRecord {
  /** The shared folder, as the config names it. */
  folder: string;
  /** When the logs were last read for an export, whether or not one was written. */
  read_utc?: string;
  written_utc?: string;
  /** Why the last try wrote nothing. */
  problem?: string;
  /** The process that is exporting, and when it started. */
  pid?: number;
  started_utc?: string;
}

const NAME = "last.export";
const MAX_BYTES = 65_536;

/** Returns the folder of the export's record. It is the user's state folder, whichever repository a call comes from. */
export function findExportState(env: Env): string {
  return join(findUserPlaces(env).stateFolder, "state");
}

/**
 * Reads the record, or returns undefined if exporting is off. `config` must be the user's, which no repository can
 * change.
 */
export function readExportRecord(config: { export_folder?: string }, env: Env): ExportRecord | undefined {
  const folder = config.export_folder;
  if (folder === undefined) return undefined;
  const stored = asFields(attempt(() => JSON.parse(readText(join(findExportState(env), NAME), MAX_BYTES) ?? "")));
  if (stored.folder !== folder) return { folder };
  const [read_utc, written_utc, problem, started_utc] = ["read_utc", "written_utc", "problem", "started_utc"].map(
    (key) => asText(stored[key]),
  );
  return { folder, read_utc, written_utc, problem, started_utc, pid: Number(stored.pid) || undefined };
}

export function writeExportRecord(record: ExportRecord, env: Env): void {
  const stateDir = findExportState(env);
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  replaceFile(join(stateDir, NAME), `${JSON.stringify(record)}\n`, undefined, 0o600);
}

/** Keeps private files out of git, while we are installed and afterwards. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { HASH_COMMENT } from "../changes/block.ts";
import { relativeName } from "../changes/draft.ts";
import { dropBlock, putBlock } from "../changes/reconcile.ts";
import { PROBE_DIR } from "../clients/shared/probe-record.ts";
import { DATA_DIR, RESULTS_FILE } from "../core/project.ts";
import { attempt } from "../lib/errors.ts";
import { defaultConfig } from "../project/repository.ts";
import { listLogFiles } from "../store/log.ts";
import type { Installation } from "./installation.ts";

export const GITIGNORE = ".gitignore";
/** This file exists only while `remove` has left private files in the data folder. It ignores itself too. */
const DATA_IGNORE = `${DATA_DIR}/${GITIGNORE}`;
/** Marks an ignore file as ours to delete, since `remove` deletes the record that would otherwise say so. */
const CREATED_LINE = "# token-optimizer made this file, and remove --purge deletes it.";

export function ignoreRuntimeFiles(installation: Installation): void {
  const { root, logPath, stateDir } = installation.project;
  const pattern = (path: string): string => toPattern(relativeName(root, path));
  const logs = logPath ? listLogFiles(logPath).reverse().map(pattern) : [];
  const lines = [...logs, ...(stateDir ? [`${pattern(stateDir)}/`] : []), `${PROBE_DIR}/`, toPattern(RESULTS_FILE)];
  putIgnoreLines(installation, GITIGNORE, lines);
  putIgnoreLines(installation, DATA_IGNORE, []);
}

/** Narrows our ignore rules to the private files that outlast the steps planned so far. */
export function ignoreRetainedFiles(installation: Installation, logs: string[]): void {
  const { draft, record } = installation;
  const { root } = draft;
  const deleted = draft.steps().flatMap((step) => (step.kind === "edit" && step.after ? [] : [step.path]));
  const isRetained = (path: string): boolean =>
    existsSync(path) &&
    (attempt(() => readdirSync(path))?.some((name) => isRetained(join(path, name))) ?? !deleted.includes(path));
  const { log, state_dir } = defaultConfig();
  const defaults = [...listLogFiles(log), state_dir, PROBE_DIR, RESULTS_FILE].map((name) => join(root, name));
  const retained = [...new Set([...logs, ...defaults])].filter(isRetained);
  const { inside = [], outside = [] } = Object.groupBy(
    retained.map((path) => relativeName(root, path)),
    (name) => (name.startsWith(`${DATA_DIR}/`) ? "inside" : "outside"),
  );

  const put = (file: string, names: string[]): void => {
    const isOurs =
      draft.read(file) === undefined || record.created.includes(file) || hasCreatedLine(installation, file);
    putIgnoreLines(installation, file, names.length > 0 && isOurs ? [CREATED_LINE, ...names] : names);
  };
  const inFolder = inside.map((name) => toPattern(name.slice(DATA_DIR.length + 1)));
  put(DATA_IGNORE, inside.length > 0 ? [`/${GITIGNORE}`, ...inFolder] : []);
  put(GITIGNORE, outside.map(toPattern));
}

/** Writes these lines as our block in an ignore file. With no lines, it removes the block. */
function putIgnoreLines(installation: Installation, file: string, lines: string[]): void {
  if (hasCreatedLine(installation, file)) installation.record.created.push(file);
  if (lines.length > 0) putBlock(installation, { name: file, comment: HASH_COMMENT, body: `${lines.join("\n")}\n` });
  else dropBlock(installation, file);
}

function hasCreatedLine({ draft }: Installation, file: string): boolean {
  return draft.read(file)?.includes(CREATED_LINE) ?? false;
}

/** A gitignore pattern that matches this one name. */
function toPattern(name: string): string {
  const escaped = name.replace(/[\\*?[!# ]/g, "\\$&");
  return escaped.includes("/") ? escaped : `/${escaped}`;
}

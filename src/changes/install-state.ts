/** What is recorded about an install, and the last steps of a plan, which save that record. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE, DATA_DIR } from "../core/project.ts";
import { findUserPlaces, userRecordsFolder } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { isAtOrUnder } from "../lib/files.ts";
import type { Env } from "../lib/values.ts";
import { createRecord, type InstallRecord, isVacant, keepBoth, mapPaths } from "../store/install-record.ts";
import { RECEIPT, type RecordStore, type StoredFile, storeInHome, storeInRepository } from "../store/record-files.ts";
import { Draft, relativeName } from "./draft.ts";
import { hashText, MARKER, OwnedFiles } from "./ownership.ts";
import { type Edit, isEmpty, listMissingFolders, type Plan, type PlanStep } from "./plan.ts";
import { UserFiles } from "./user-files.ts";

export interface InstallState {
  /** The files as the command will leave them. */
  draft: Draft;
  /** The record as the command will leave it. */
  record: InstallRecord;
  /**
   * `repo` has the files that only this install owns, at either scope. `user` has the agents that installs can share.
   */
  owned: { repo: OwnedFiles; user: UserFiles };
  /** This install's record. For a repository, the user's record follows, as it lists the agents in the home folder. */
  opened: [OpenRecord, ...OpenRecord[]];
}

/** All that editing settings and hook entries needs. */
export type RecordedDraft = Pick<InstallState, "draft" | "record">;

interface OpenRecord {
  store: RecordStore;
  /** What the record held before the command. */
  before: InstallRecord;
  record: InstallRecord;
}

/** `earlier` are the steps of another plan that will be applied first. */
export function readInstallState(
  root: string,
  env: Env,
  scope: Scope = "repo",
  earlier: PlanStep[] = [],
): InstallState {
  const draft = new Draft(root, scope === "user" ? locateUserFiles(env) : undefined);
  draft.assume(earlier);
  const open = (store: RecordStore): OpenRecord => {
    const before = followRenamedSettings(store.read((name) => draft.read(name)));
    return { store, before, record: structuredClone(before) };
  };
  const user = open(storeInHome(env));
  const opened: InstallState["opened"] = scope === "user" ? [user] : [open(storeInRepository(MARKER)), user];
  const { record } = opened[0];
  return {
    draft,
    record,
    opened,
    owned: { repo: new OwnedFiles(draft, record), user: new UserFiles(draft, user.record) },
  };
}

/**
 * Ends a plan that leaves something installed. A record of the old state and the new is written before the changes,
 * and one of the new state after them, so a run that is killed at any point can be run again or undone. `ownedNames`
 * are all the files that can be ours.
 */
export function finishPlan(state: InstallState, ownedNames: string[]): Plan {
  const { draft, record, opened } = state;
  const wasKilled = record.unfinished;
  if (wasKilled) settleHashes(state, ownedNames);
  record.created.push(...listNewFolders(draft));
  record.unfinished = false;
  const changes = draft.steps();
  const changed = opened.filter((one) => !Bun.deepEquals(one.store.render(one.before), one.store.render(one.record)));
  if (isEmpty(draft.plan(changes)) && changed.length === 0) return draft.plan([]);

  const saved = [...new Set([opened[0], ...changed])];
  const during = saved.flatMap((one) =>
    one.store.render({ ...keepBoth(one.before, one.record), ...(one.record === record && { unfinished: true }) }),
  );
  const write = createWriter(draft);
  return draft.plan([...write(during), ...changes, ...saveRecords(draft, saved, write)]);
}

/**
 * Ends a plan that leaves nothing installed. The record is cleared last, and keeps the agents that other installs use.
 */
export function finishRemoval({ draft, record, opened }: InstallState): Plan {
  const { agents, created } = record;
  Object.assign(record, createRecord({ agents, created, unfinished: false }));
  const changes = draft.steps();
  const saved = opened.filter(
    (one) => one.record === record || !Bun.deepEquals(one.before, one.record) || isVacant(one.record),
  );
  return draft.plan([...changes, ...saveRecords(draft, saved, createWriter(draft))]);
}

/** Queues the removal of the folders above these names that setup made. Each goes only if it is empty. */
export function pruneAbove({ draft, record }: InstallState, names: string[]): void {
  const folders = new Set(names);
  for (const name of folders) if (dirname(name) !== ".") folders.add(dirname(name));
  const ours = [...folders].filter((folder) => record.created.includes(folder));
  for (const folder of ours.sort().reverse()) draft.chore("prune", folder);
}

/** A client that takes comments reads its settings under either extension, so a user may rename the file that has ours. */
function followRenamedSettings(record: InstallRecord): InstallRecord {
  return record.settings.reduce((followed, { file, dialect }) => {
    const other = file.endsWith(".jsonc") ? file.slice(0, -1) : `${file}c`;
    if (dialect !== "jsonc" || !isAbsolute(file) || existsSync(file) || !existsSync(other)) return followed;
    // The key of a blank can have a setting's path after the file's.
    const follow = (path: string): string =>
      `${path}#`.startsWith(`${file}#`) ? other + path.slice(file.length) : path;
    return mapPaths(followed, follow);
  }, record);
}

/** Keeps only the hash that each file really has, since a killed run records both the old hash and the new. */
function settleHashes({ draft, owned }: InstallState, names: string[]): void {
  for (const name of names) {
    const ownership = attempt(() => owned.repo.ownershipOf(name));
    if (ownership === "pristine") owned.repo.record(name, hashText(draft.read(name) ?? ""));
    else if (ownership === "absent") owned.repo.record(name, undefined);
  }
}

/** Makes the steps that save the records. This install's own comes last, since it says whether the run finished. */
function saveRecords(draft: Draft, saved: OpenRecord[], write: (files: StoredFile[]) => Edit[]): PlanStep[] {
  return saved
    .toReversed()
    .flatMap(({ store, record }) => [
      ...write(store.render(record)),
      ...(isVacant(record) ? store.folders.flatMap((folder) => draft.makeChore("prune", folder) ?? []) : []),
    ]);
}

/** A record's file is written twice in one plan, so each edit starts from the one before it. */
function createWriter(draft: Draft): (files: StoredFile[]) => Edit[] {
  const written = new Map<string, Buffer | undefined>();
  return (files) =>
    files.flatMap(([name, text]): Edit[] => {
      const before = written.has(name) ? written.get(name) : draft.readBytes(name);
      if (hashText(before?.toString() ?? "\0") === hashText(text ?? "\0")) return [];
      const after = text === undefined ? undefined : Buffer.from(text);
      written.set(name, after);
      return [{ kind: "edit", path: draft.pathOf(name), before, after, quiet: true }];
    });
}

/** Returns a function that maps the names of a repository's config and records to the paths of the user's. */
function locateUserFiles(env: Env): (name: string) => string {
  const { configPath } = findUserPlaces(env);
  return (name) =>
    name === CONFIG_FILE
      ? configPath
      : resolve(userRecordsFolder(env), isAbsolute(name) ? name : relative(DATA_DIR, name));
}

function listNewFolders(draft: Draft): string[] {
  const folders = draft
    .steps()
    .flatMap(({ kind, path }) => listMissingFolders(kind === "mkdir" ? path : dirname(path)));
  if (draft.scope === "user") return folders.filter((folder) => !isAtOrUnder(folder, draft.pathOf(RECEIPT)));
  const names = folders.map((folder) => relativeName(draft.root, folder));
  return names.filter((name) => name !== DATA_DIR && !name.startsWith("../") && !isAbsolute(name));
}

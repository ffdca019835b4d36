/** What setup has recorded about an install, and how a plan that changes it is ended. */
import { dirname, isAbsolute, relative, resolve } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import type { Scope } from "../core/project.ts";
import { CONFIG_FILE, DATA_DIR } from "../core/project.ts";
import { findUserPlaces, userRecordsFolder } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { isAtOrUnder } from "../lib/files.ts";
import type { Env } from "../lib/values.ts";
import { Draft, readRecord, relativeName, writeBookkeeping, writeRecord } from "./draft.ts";
import { MANIFEST, Manifest, PENDING } from "./manifest.ts";
import { hashOf, MARKER } from "./ownership.ts";
import { isEmpty, missingFolders, type Plan } from "./plan.ts";
import { SETTINGS_RECORD, SettingsRecord } from "./settings-record.ts";
import { UserFiles } from "./user-files.ts";

export const RECEIPT = `${DATA_DIR}/install.json`;

/**
 * What `remove` needs, beyond hashes, to put the repository back as it was. It is committed, so it is untrusted:
 * it only answers questions about paths that the code supplies.
 */
const ReceiptSchema = Type.Object({
  marker: Type.String({ default: MARKER }),
  version: Type.Literal(1),
  clients: Type.Array(Type.String()),
  /** The clients that only `optimize` has set up, each with the levers that it installed. `setup` installs them all. */
  only_levers: Type.Optional(Type.Record(Type.String(), Type.Array(Type.String()))),
  /** Shared files and folders that did not exist. */
  created: Type.Array(Type.String()),
  /** For each settings file, the empty container that our entry went into; under `file#event` for a second entry. */
  blanks: Type.Record(
    Type.String(),
    Type.Object({ depth: Type.Integer(), gap: Type.String({ pattern: "^\\uFEFF?[ \\t\\r\\n]*$" }) }),
  ),
  /** Keys that setup set in a config of the user's own, as YAML source. `was` is absent if the key was. */
  config: Type.Record(Type.String(), Type.Object({ was: Type.Optional(Type.String()), now: Type.String() })),
});

export interface InstallState {
  /** The files as the command will leave them. */
  draft: Draft;
  receipt: Static<typeof ReceiptSchema>;
  /** `repo` has the files of this install alone, at either scope, and `user` the agents that installs can share. */
  owned: { repo: Manifest; user: UserFiles };
  settings: SettingsRecord;
}

export function readInstallState(root: string, env: Env, scope: Scope = "repo"): InstallState {
  const draft = new Draft(root, scope === "user" ? locateUserFiles(env) : undefined);
  const receipt = readRecord(draft, RECEIPT, ReceiptSchema);
  const owned = { repo: new Manifest(draft), user: new UserFiles(draft, env) };
  return { draft, receipt, owned, settings: new SettingsRecord(draft) };
}

/**
 * Ends a plan that leaves something installed. What is needed to undo a step is written before it, and the manifest
 * after everything, so a run that is killed at any point can be run again or removed. `ownedNames` are all the files
 * in the repository that can be ours.
 */
export function finishPlan(state: InstallState, ownedNames: string[]): Plan {
  const { draft, receipt, owned } = state;
  const interrupted = draft.read(PENDING);
  // A killed run's files have their hashes only in the pending manifest, which is about to go.
  for (const name of interrupted === undefined ? [] : ownedNames) {
    if (attempt(() => owned.repo.ownershipOf(name)) === "pristine")
      owned.repo.record(name, hashOf(draft.read(name) ?? ""));
  }
  const created = new Set([...receipt.created, ...listNewFolders(draft)]);
  writeRecord(draft, RECEIPT, { ...receipt, created: [...created].sort() });
  owned.repo.record(RECEIPT, hashOf(draft.read(RECEIPT) ?? ""));
  const last = state.settings.save();
  const early = [draft.pathOf(RECEIPT), draft.pathOf(SETTINGS_RECORD), owned.user.save()];
  writeBookkeeping(draft, MANIFEST, owned.repo.render(MANIFEST));

  const steps = draft.steps();
  if (isEmpty(draft.plan([...steps, ...last])) && interrupted === undefined) return draft.plan([]);
  const first = steps.filter(({ kind, path }) => kind === "edit" && early.includes(path));
  const pending = { kind: "edit", path: draft.pathOf(PENDING), quiet: true } as const;
  const hashes = Buffer.from(owned.repo.render(PENDING));
  return draft.plan([
    { ...pending, before: interrupted === undefined ? undefined : Buffer.from(interrupted), after: hashes },
    ...new Set([...first, ...steps]),
    ...last,
    { ...pending, before: hashes, after: undefined },
  ]);
}

/** Queues the removal of the folders above these names that setup made. Each goes only if it is empty. */
export function pruneAbove({ draft, receipt }: InstallState, names: string[]): void {
  const folders = new Set(names);
  for (const name of folders) if (dirname(name) !== ".") folders.add(dirname(name));
  const ours = [...folders].filter((folder) => receipt.created.includes(folder));
  for (const folder of ours.sort().reverse()) draft.chore("prune", folder);
}

/** The user's config and records stand in for the repository's. */
function locateUserFiles(env: Env): (name: string) => string {
  const { configPath } = findUserPlaces(env);
  return (name) =>
    name === CONFIG_FILE
      ? configPath
      : resolve(userRecordsFolder(env), isAbsolute(name) ? name : relative(DATA_DIR, name));
}

function listNewFolders(draft: Draft): string[] {
  const folders = draft.steps().flatMap(({ kind, path }) => missingFolders(kind === "mkdir" ? path : dirname(path)));
  if (draft.scope === "user") return folders.filter((folder) => !isAtOrUnder(folder, draft.pathOf(RECEIPT)));
  const names = folders.map((folder) => relativeName(draft.root, folder));
  return names.filter((name) => name !== DATA_DIR && !name.startsWith("../") && !isAbsolute(name));
}

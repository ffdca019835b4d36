/** The reconciler: it drafts the changes that take the files to a desired state. It never overwrites a user's edit. */
import { dirname } from "node:path";
import type { Registration } from "../core/client-setup.ts";
import type { DesiredState, OwnedFile, TextBlock } from "../core/desired.ts";
import type { Scope } from "../core/project.ts";
import { attempt } from "../lib/errors.ts";
import { HTML_COMMENT, inspectBlock, withBlock, withBlockFirst, withoutBlock } from "./block.ts";
import { addEntry, dropEntry } from "./hook-file.ts";
import { type InstallState, pruneAbove } from "./install-state.ts";
import { findOwnEntries } from "./own-entries.ts";
import type { OwnedFiles } from "./ownership.ts";
import { putSetting, undoSetting } from "./settings.ts";

/** For `setup`: installs what is wanted, and takes out what is not. */
export function reconcile(state: InstallState, { hooks, files, blocks, settings = [] }: DesiredState): void {
  for (const file of files) reconcileFile(state, file);
  for (const block of blocks) {
    if (block.wanted) putBlock(state, block);
    else if (block.wanted === false) dropBlock(state, block.name);
  }
  // The hook comes last, so that it never runs before the files that it names are there.
  if (hooks) reconcileHooks(state, hooks, hooks.file.registrations);
  for (const setting of settings) putSetting(state, setting);
  state.draft.notes.push(...[...files, ...blocks].flatMap(({ note }) => note ?? []));
}

/**
 * For `disable`, `enable` and the setup of another client: changes only what follows the config, which all clients
 * share. Returns the names of the files in which it found our block.
 */
export function followConfig(state: InstallState, { hooks, files, blocks }: DesiredState): string[] {
  if (hooks) {
    const [base, ...others] = hooks.file.registrations;
    const isHooked =
      !hooks.triggers.includes(base.trigger) ||
      findOwnEntries(state.draft, hooks.file).some(({ registration }) => registration === base);
    reconcileHooks(state, isHooked ? hooks : { ...hooks, triggers: [] }, others);
  }
  for (const file of files) if (file.followsConfig === "file") reconcileFile(state, file);
  const inOwnFiles = files.flatMap(({ names, followsConfig }) =>
    typeof followsConfig === "object" ? { name: names.repo, comment: HTML_COMMENT, body: followsConfig.block } : [],
  );
  const following = [...inOwnFiles, ...blocks.filter((block) => block.followsConfig)];
  return following.filter((block) => refillBlock(state, block)).map(({ name }) => name);
}

/** For `remove`: takes out everything that is declared, wanted or not, at every scope. */
export function withdraw(state: InstallState, { hooks, files, blocks, settings = [] }: DesiredState): void {
  const { record, owned } = state;
  for (const setting of settings.toReversed()) undoSetting(state, setting);
  if (hooks) {
    const [base, ...others] = hooks.file.registrations;
    for (const registration of [...others, base]) dropEntry(state, hooks.file, registration, registration === base);
  }
  for (const { name } of blocks) dropBlock(state, name);
  for (const [scope, name] of files.flatMap(listPlaces)) {
    for (const copy of owned[scope].listCopies(name)) owned[scope].drop(copy);
  }
  const shared = [...(hooks ? [hooks.file] : []), ...blocks].map(({ name }) => name);
  pruneAbove(state, [...shared, ...files.map(({ names }) => names.repo)].map(dirname));
  record.created = record.created.filter((name) => !shared.includes(name));
}

/** For `doctor`: those of the named files that setup wrote and that are no longer as it wrote them. */
export function findDrift(files: OwnedFiles, names: string[]): { name: string; missing: boolean }[] {
  return names.flatMap((name) => {
    const ownership = files.isInstalled(name) ? attempt(() => files.ownershipOf(name)) : "pristine";
    return ownership === "pristine" ? [] : { name, missing: ownership === "absent" };
  });
}

export function putBlock(
  { draft, record }: InstallState,
  { name, comment, body, first }: Omit<TextBlock, "wanted">,
): void {
  const text = draft.read(name);
  if (text === undefined) record.created.push(name);
  const written = withBlock(text ?? "", comment, body);
  if (inspectBlock(text ?? "") === "modified") draft.preserve(`${name} (our block)`, "locally modified");
  else draft.write(name, first ? withBlockFirst(written) : written);
}

export function dropBlock({ draft, record }: InstallState, name: string): void {
  const text = draft.read(name) ?? "";
  if (inspectBlock(text) === "modified") draft.preserve(`${name} (our block)`, "locally modified");
  if (inspectBlock(text) !== "pristine") return;
  const rest = withoutBlock(text);
  draft.write(name, rest === "" && record.created.includes(name) && !draft.isLink(name) ? undefined : rest);
}

/** Replaces the body of a block that is present and unedited, and returns whether it did. */
function refillBlock({ draft, owned }: InstallState, { name, comment, body }: Omit<TextBlock, "wanted">): boolean {
  const found = inspectBlock(draft.read(name) ?? "");
  if (found === "modified") draft.preserve(`${name} (instruction block)`, "locally modified");
  const files = owned.user.isInstalled(name) ? owned.user : owned.repo;
  if (found === "pristine") files.amend(name, (text) => withBlock(text, comment, body));
  return found === "pristine";
}

function reconcileFile(state: InstallState, file: OwnedFile): void {
  for (const [scope, name] of listPlaces(file)) {
    const owned = state.owned[scope];
    if (scope === file.scope) {
      if (file.text !== undefined) owned.put(name, file.text, { quiet: file.quiet });
      if (file.amend) owned.amend(name, file.amend);
    } else if (owned.isInstalled(name)) {
      owned.drop(name);
      pruneAbove(state, [file.names.repo]);
    }
  }
}

function reconcileHooks(
  state: InstallState,
  hooks: Required<DesiredState>["hooks"],
  registrations: Registration[],
): void {
  for (const registration of registrations) {
    if (hooks.triggers.includes(registration.trigger)) addEntry(state, hooks.file, registration);
    else dropEntry(state, hooks.file, registration);
  }
}

export function listPlaces({ names }: OwnedFile): [Scope, string][] {
  if (names.repo === names.user) return [["user", names.user]];
  return Object.entries(names) as [Scope, string][];
}

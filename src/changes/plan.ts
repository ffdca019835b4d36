/** Every change to a user's files is first a list of steps. Paths are absolute, with links resolved. */
import { existsSync, mkdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, messageOf, UserError } from "../lib/errors.ts";
import { readBytes } from "../lib/files.ts";
import { replaceFile } from "../lib/write.ts";

export type PlanStep = Edit | Chore;

export interface Edit {
  kind: "edit";
  path: string;
  /** Undefined where the file does not exist. */
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** The content of the file that this one was copied from, before any edit. */
  original?: Buffer;
  executable?: boolean;
  /** The file is our own bookkeeping, which the diff lists but does not show. */
  quiet?: boolean;
}

/** `discard` deletes a runtime file; `prune` deletes a folder if it is empty. */
export interface Chore {
  kind: "mkdir" | "discard" | "prune";
  path: string;
}

export interface Plan {
  root: string;
  steps: PlanStep[];
  /** Targets that a link leads to outside the repository. Each needs the user's consent. */
  outside: string[];
  /** Files that were left alone. */
  preserved: Preserved[];
  notes: string[];
}

export interface Preserved {
  path: string;
  why: "locally modified" | "no manifest entry" | "not ours" | "used by another repository" | "your own value";
}

export interface FileChange {
  path: string;
  action: "create" | "modify" | "delete";
  /** Unified hunks; absent for bookkeeping. */
  patch?: string;
}

/** A comment or a string, in JSON or in TOML. The group matches what follows a string that is a key. */
const SETTINGS_TEXT =
  /(?:#|\/\/).*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"{3,5}|'''[\s\S]*?'{3,5}|(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*')(\s*[:=])?/g;

/** bun-types does not describe Bun.diff yet. */
const { diff } = Bun as unknown as { diff: { createPatch(before: string, after: string): string } };

/** The net effect of a plan on files, as the user is shown it. */
export function listFileChanges({ steps }: Plan): FileChange[] {
  const edits = steps.filter((step) => step.kind === "edit");
  return [...Map.groupBy(edits, (edit) => edit.path)].flatMap(([path, group]): FileChange[] => {
    const { before, original = before, quiet } = group[0] ?? {};
    const after = group.at(-1)?.after;
    if (!before && !after) return [];
    const action = before ? (after ? "modify" : "delete") : "create";
    const patch = after && !quiet ? createPatch(original?.toString() ?? "", after.toString()) : undefined;
    return [{ path, action, patch }];
  });
}

/** A setting of ours can land beside a credential, and a diff can end up in a log or in front of a model. */
function createPatch(before: string, after: string): string {
  // The file is known by its content, since a link can lead to one of any name.
  const isSettings = [Bun.JSONC, Bun.TOML].some((format) => attempt(() => format.parse(before.trim())));
  const texts = isSettings ? hideUnchangedTexts(before, after) : ([before, after] as const);
  return hideSecrets(diff.createPatch(...texts));
}

/**
 * A credential can have any name, or none, as in a server's arguments or in a comment. So of a settings file's strings
 * and comments, only the keys and those that the change adds or removes are shown. Each line keeps its number.
 */
function hideUnchangedTexts(before: string, after: string): [before: string, after: string] {
  const added = new Map<string, number>();
  for (const [text] of before.matchAll(SETTINGS_TEXT)) added.set(text, (added.get(text) ?? 0) - 1);
  for (const [text] of after.matchAll(SETTINGS_TEXT)) added.set(text, (added.get(text) ?? 0) + 1);
  const hide = (text: string, keyEnd: string | undefined): string => {
    if (keyEnd || added.get(text) !== 0) return text;
    const hidden = text.replace(/[^\r\n]+/g, "(hidden)");
    const mark = /^(#|\/\/|\/\*)/.exec(text)?.[0];
    return mark ? `${mark} ${hidden}${mark === "/*" ? " */" : ""}` : `"${hidden}"`;
  };
  return [before.replace(SETTINGS_TEXT, hide), after.replace(SETTINGS_TEXT, hide)];
}

/** Hides what is named or spelt like a credential, in a file of any kind. */
function hideSecrets(patch: string): string {
  return patch
    .replace(
      /((?:key|token|secret|password|authorization|cookie)["']?\s*[:=]\s*)("(?:[^"\\\n]|\\.)+"|'[^'\n]+')/gi,
      '$1"(hidden)"',
    )
    .replace(/(:\/\/)[^\s/"'@]+@/g, "$1(hidden)@");
}

export function isEmpty({ steps }: Plan): boolean {
  return steps.every((step) => step.kind === "prune");
}

/** Carries out all of the steps or, if one fails, undoes the edits before it. */
export function applySteps(steps: PlanStep[]): void {
  const undo: (() => void)[] = [];
  for (const step of steps) {
    try {
      applyStep(step, undo);
    } catch (error) {
      const stuck = undo.reverse().filter((revert) => attempt(() => revert() ?? true) === undefined);
      const state =
        stuck.length === 0 ? "Nothing was changed." : "Some edits could not be undone; run the command again.";
      throw new UserError(`could not change ${step.path}: ${messageOf(error)}. ${state}`);
    }
  }
}

/** The folders that must be made for `folder` to exist, outermost first. */
export function listMissingFolders(folder: string): string[] {
  return existsSync(folder) ? [] : [...listMissingFolders(dirname(folder)), folder];
}

function applyStep(step: PlanStep, undo: (() => void)[]): void {
  const makeFolders = (folder: string): void => {
    for (const missing of listMissingFolders(folder)) {
      mkdirSync(missing);
      undo.push(() => rmdirSync(missing));
    }
  };
  if (step.kind === "edit") {
    if (step.after) makeFolders(dirname(step.path));
    undo.push(applyEdit(step));
  } else if (step.kind === "mkdir") {
    makeFolders(step.path);
  } else if (step.kind === "discard") {
    rmSync(step.path, { force: true });
  } else {
    attempt(() => rmdirSync(step.path));
  }
}

function applyEdit({ path, before, after, executable }: Edit): () => void {
  if (!Bun.deepEquals(readBytes(path, Infinity), before)) throw new Error("it changed after the plan was made");
  const stats = statSync(path, { throwIfNoEntry: false });
  const put = (content: Buffer | undefined): void => {
    if (!content) {
      rmSync(path);
      return;
    }
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, content, stats, executable ? 0o777 : 0o666);
  };
  put(after);
  return () => put(before);
}

import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { attempt, messageOf, UserError } from "../errors.ts";
import { readBytes } from "../files.ts";
import type { Edit, Step } from "./plan.ts";

/** Carries out all of the steps or, if one fails, undoes the edits before it. */
export function applySteps(steps: Step[]): void {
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

/** The name is fixed, so that the next run finds what a killed one left. */
export function temporaryFor(path: string): string {
  return `${path}.token-optimizer-tmp`;
}

/** The folders that must be made for `folder` to exist, outermost first. */
export function missingFolders(folder: string): string[] {
  return existsSync(folder) ? [] : [...missingFolders(dirname(folder)), folder];
}

function applyStep(step: Step, undo: (() => void)[]): void {
  const makeFolders = (folder: string): void => {
    for (const missing of missingFolders(folder)) {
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
    const temporary = temporaryFor(path);
    mkdirSync(dirname(path), { recursive: true });
    rmSync(temporary, { force: true });
    try {
      writeFileSync(temporary, content, { flag: "wx", flush: true, mode: stats?.mode ?? (executable ? 0o777 : 0o666) });
      if (stats) attempt(() => chownSync(temporary, stats.uid, stats.gid));
      if (stats) chmodSync(temporary, stats.mode);
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  };
  put(after);
  return () => put(before);
}

import { existsSync, mkdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, messageOf, UserError } from "../lib/errors.ts";
import { readBytes } from "../lib/files.ts";
import { replaceFile } from "../lib/write.ts";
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
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, content, stats, executable ? 0o777 : 0o666);
  };
  put(after);
  return () => put(before);
}

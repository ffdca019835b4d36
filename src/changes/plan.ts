/** Every change to a user's files is first a list of steps. Paths are absolute, with links resolved. */
export type Step = Edit | Chore;

export interface Edit {
  kind: "edit";
  path: string;
  /** Undefined where the file does not exist. */
  before: Buffer | undefined;
  after: Buffer | undefined;
  executable?: boolean;
  /** Our own bookkeeping, which the diff lists but does not show. */
  quiet?: boolean;
}

/** `discard` deletes a runtime file; `prune` deletes a folder if it is empty. */
export interface Chore {
  kind: "mkdir" | "discard" | "prune";
  path: string;
}

export interface Plan {
  root: string;
  steps: Step[];
  /** Targets that a link leads to outside the repository. Each needs the user's consent. */
  outside: string[];
  /** Files that were left alone. */
  preserved: Preserved[];
  notes: string[];
}

export interface Preserved {
  path: string;
  why: "locally modified" | "no manifest entry" | "not ours" | "used by another repository";
}

export interface Change {
  path: string;
  action: "create" | "modify" | "delete";
  /** Unified hunks; absent for bookkeeping. */
  patch?: string;
}

/** bun-types does not describe Bun.diff yet. */
const { diff } = Bun as unknown as { diff: { createPatch(before: string, after: string): string } };

/** The net effect of a plan on files, as the user is shown it. */
export function changesOf({ steps }: Plan): Change[] {
  const edits = steps.filter((step) => step.kind === "edit");
  return [...Map.groupBy(edits, (edit) => edit.path)].flatMap(([path, group]): Change[] => {
    const { before, quiet } = group[0] ?? {};
    const after = group.at(-1)?.after;
    if (!before && !after) return [];
    const action = before ? (after ? "modify" : "delete") : "create";
    const shown = after && !quiet;
    return [{ path, action, patch: shown ? diff.createPatch(before?.toString() ?? "", after.toString()) : undefined }];
  });
}

export function isEmpty({ steps }: Plan): boolean {
  return steps.every((step) => step.kind === "prune");
}

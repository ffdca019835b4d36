import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import type { Scope } from "../core/project.ts";
import { attempt, UserError } from "../lib/errors.ts";
import { isInRepository, readBytes, realTarget } from "../lib/files.ts";
import { listLeftovers } from "../lib/write.ts";
import { hashText } from "./ownership.ts";
import type { Chore, Edit, Plan, PlanStep, Preserved } from "./plan.ts";

const MAX_FILE_BYTES = 8 * 1024 * 1024;

/**
 * The files as they will be. Planners read and write here, never on disk. A name is relative to the repository, or
 * absolute for a file in the user's home that the user asked for. At user scope every name stands for such a file.
 */
export class Draft {
  readonly notes: string[] = [];
  private readonly preserved = new Map<string, Preserved["why"]>();
  private readonly files = new Map<string, Edit>();
  private readonly escapes = new Set<string>();
  private readonly queue: PlanStep[] = [];

  readonly scope: Scope;

  /** `locateUserFile` makes this a draft at user scope, and gives the absolute path that a name stands for. */
  constructor(
    readonly root: string,
    private readonly locateUserFile?: (name: string) => string,
  ) {
    this.scope = locateUserFile ? "user" : "repo";
  }

  read(name: string): string | undefined {
    const file = this.load(name);
    if (file.after?.includes(0)) throw new UserError(`${name} is not UTF-8 text; save it as UTF-8 and try again`);
    return file.after?.toString(detectEncoding(file));
  }

  write(name: string, text: string | undefined, options: Pick<Edit, "executable" | "quiet"> = {}): void {
    const file = this.load(name);
    Object.assign(file, options, { after: text === undefined ? undefined : Buffer.from(text, detectEncoding(file)) });
    if (!this.queue.includes(file)) this.queue.push(file);
  }

  /** Drafts a file as a copy of another, against which its diff is then shown. */
  writeCopy(name: string, original: Buffer): void {
    this.write(name, undefined);
    Object.assign(this.load(name), { original, after: original });
  }

  readBytes(name: string): Buffer | undefined {
    return this.load(name).after;
  }

  /** Starts from the files as the steps of another plan will leave them. */
  assume(steps: PlanStep[]): void {
    for (const { path, after } of steps.filter((step) => step.kind === "edit")) {
      this.files.set(path, { kind: "edit", path, before: after, after });
    }
  }

  chore(kind: Chore["kind"], name: string): void {
    const chore = this.makeChore(kind, name);
    if (chore) this.queue.push(chore);
  }

  /** Returns undefined if the chore has nothing to do, or if its path is a link or leads out of the repository. */
  makeChore(kind: Chore["kind"], name: string): Chore | undefined {
    const real = attempt(() => realTarget(this.locate(name)));
    if (!real || this.isLink(name) || existsSync(real) === (kind === "mkdir")) return undefined;
    return this.isAllowed(name, real) ? { kind, path: real } : undefined;
  }

  /** Returns the real path that a write to this name goes to. */
  pathOf(name: string): string {
    return this.load(name).path;
  }

  isLink(name: string): boolean {
    return attempt(() => lstatSync(this.locate(name)).isSymbolicLink()) ?? false;
  }

  /** The name by which this draft knows a path. */
  nameOf(path: string): string {
    return this.scope === "user" ? path : relativeName(this.root, path);
  }

  preserve(name: string, why: Preserved["why"]): void {
    this.preserved.set(this.locateUserFile?.(name) ?? name, why);
  }

  /** The steps so far, in the order in which they were first asked for. */
  steps(): PlanStep[] {
    const leftovers = [...this.files.keys()].flatMap(listLeftovers);
    return [
      ...leftovers.map((path): PlanStep => ({ kind: "discard", path })),
      ...this.queue.filter((step) => step.kind !== "edit" || !Bun.deepEquals(step.before, step.after)),
    ];
  }

  plan(steps = this.steps()): Plan {
    const paths = new Set(steps.map(({ path }) => path));
    return {
      root: this.root,
      steps,
      outside: [...this.escapes].filter((path) => paths.has(path) || listLeftovers(path).some((one) => paths.has(one))),
      preserved: [...this.preserved].map(([path, why]) => ({ path, why })),
      notes: this.notes,
    };
  }

  private locate(name: string): string {
    return this.locateUserFile?.(name) ?? resolve(this.root, name);
  }

  private isAllowed(name: string, real: string): boolean {
    return this.scope === "user" || isAbsolute(name) || isInRepository(this.root, real);
  }

  private load(name: string): Edit {
    const path = attempt(() => realTarget(this.locate(name)));
    if (!path) throw new UserError(`${name} cannot be reached: part of its path is a broken link or not a folder`);
    if (!this.isAllowed(name, path)) this.escapes.add(path);
    let file = this.files.get(path);
    if (!file) {
      const before = readBytes(path, MAX_FILE_BYTES);
      file = { kind: "edit", path, before, after: before };
      this.files.set(path, file);
    }
    return file;
  }
}

/** Drafts one of our own JSON files. */
export function writeRecord(draft: Draft, name: string, record: unknown): void {
  const text = `${JSON.stringify(record, null, 2)}\n`;
  if (hashText(draft.read(name) ?? "\0") !== hashText(text)) draft.write(name, text, { quiet: true });
}

/** The name of a path in the repository, with forward slashes on every system. */
export function relativeName(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

/** A file that is not UTF-8 is read and written as Latin-1, which keeps its bytes unchanged. */
function detectEncoding({ before, original = before }: Edit): BufferEncoding {
  return !original || isUtf8(original) ? "utf8" : "latin1";
}

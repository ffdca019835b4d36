/** Files that are ours as a whole. The marker says that we wrote one; only its hash says that nobody has edited it. */
import { sha256 } from "../lib/text.ts";
import type { InstallRecord } from "../store/install-record.ts";
import type { Draft } from "./draft.ts";
import type { Edit, Preserved } from "./plan.ts";

export const MARKER = "OWNERSHIP MARKER: token-optimizer";
const ANY_MARKER = /OWNERSHIP MARKER: (platform-skills )?token-optimizer/;

export type Ownership =
  "absent" | "pristine" | Exclude<Preserved["why"], "used by another repository" | "your own value">;

/** The files of one install. Pass only names from our own code, never names from a repository's record. */
export class OwnedFiles {
  constructor(
    protected readonly draft: Draft,
    protected readonly entries: InstallRecord,
  ) {}

  /** The hashes that the file can have if it is as we wrote it. */
  hashesOf(name: string): string[] {
    return this.entries.files.filter((file) => file.name === name).map(({ hash }) => hash);
  }

  record(name: string, hash: string | undefined): void {
    const others = this.entries.files.filter((file) => file.name !== name);
    this.entries.files = hash ? [...others, { name, hash }] : others;
  }

  /** The names under which the file may be installed. */
  listCopies(name: string): string[] {
    return [name];
  }

  /** Whether setup installed the file for this repository. */
  isInstalled(name: string): boolean {
    return this.hashesOf(name).length > 0;
  }

  ownershipOf(name: string): Ownership {
    const text = this.draft.read(name);
    if (text === undefined) return "absent";
    const hashes = this.hashesOf(name);
    if (hashes.length === 0) return isMarked(text) ? "no manifest entry" : "not ours";
    const matches = hashes.includes(hashText(text)) || hashes.includes(sha256(text));
    return isMarked(text) && matches && !this.draft.isLink(name) ? "pristine" : "locally modified";
  }

  /** Writes one of our files, unless the file exists and is edited or not ours. */
  put(name: string, text: string, options?: Pick<Edit, "executable" | "quiet">): void {
    const ownership = this.ownershipOf(name);
    const current = hashText(this.draft.read(name) ?? "") === hashText(text) && !this.draft.isLink(name);
    if (!current && ownership !== "absent" && ownership !== "pristine") {
      this.draft.preserve(name, ownership);
      return;
    }
    this.record(name, hashText(text));
    if (!current) this.draft.write(name, text, options);
  }

  /** Edits part of a file. One that was unedited still counts as unedited; any other stays the user's. */
  amend(name: string, edit: (text: string) => string): void {
    const pristine = this.ownershipOf(name) === "pristine";
    const before = this.draft.read(name);
    const after = before === undefined ? undefined : edit(before);
    if (after === undefined || after === before) return;
    this.draft.write(name, after);
    if (pristine) this.record(name, hashText(after));
  }

  /** Deletes a file of ours, unless it has been edited. */
  drop(name: string): void {
    const ownership = this.ownershipOf(name);
    if (ownership === "pristine") this.draft.write(name, undefined);
    else if (ownership !== "absent")
      this.draft.preserve(name, ownership === "not ours" ? "no manifest entry" : ownership);
    this.record(name, undefined);
  }
}

export function isMarked(text: string): boolean {
  return ANY_MARKER.test(text);
}

/** Hashes a text with LF line endings, so that a checkout that converts them does not count as an edit. */
export function hashText(text: string): string {
  return sha256(text.replaceAll("\r\n", "\n"));
}

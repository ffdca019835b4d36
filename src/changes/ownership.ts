/** Files that are ours as a whole. The marker says that we wrote one; only its hash says that nobody has edited it. */
import { sha256 } from "../lib/text.ts";
import type { Draft } from "./draft.ts";
import type { Edit, Preserved } from "./plan.ts";

export const MARKER = "OWNERSHIP MARKER: token-optimizer";
const ANY_MARKER = /OWNERSHIP MARKER: (platform-skills )?token-optimizer/;

/** Where the hashes of what we wrote are kept. */
export interface Register {
  hashesOf(name: string): string[];
  record(name: string, hash: string | undefined): void;
}

export type Ownership = "absent" | "pristine" | Exclude<Preserved["why"], "used by another repository">;

export function ownershipOf(draft: Draft, register: Register, name: string): Ownership {
  const text = draft.read(name);
  if (text === undefined) return "absent";
  const hashes = register.hashesOf(name);
  const marked = ANY_MARKER.test(text);
  if (hashes.length === 0) return marked ? "no manifest entry" : "not ours";
  const matches = hashes.includes(hashOf(text)) || hashes.includes(sha256(text));
  return marked && matches && !draft.isLink(name) ? "pristine" : "locally modified";
}

/** Writes a file of ours, unless someone else's work is there. */
export function putOwned(
  draft: Draft,
  register: Register,
  name: string,
  text: string,
  options?: Pick<Edit, "executable">,
): void {
  const ownership = ownershipOf(draft, register, name);
  const current = hashOf(draft.read(name) ?? "") === hashOf(text) && !draft.isLink(name);
  if (!current && ownership !== "absent" && ownership !== "pristine") {
    draft.preserve(name, ownership);
    return;
  }
  register.record(name, hashOf(text));
  if (!current) draft.write(name, text, options);
}

/** Edits part of a file. If it was unedited it stays so in the register; otherwise it stays the user's. */
export function amend(draft: Draft, register: Register, name: string, edit: (text: string) => string): void {
  const pristine = ownershipOf(draft, register, name) === "pristine";
  const before = draft.read(name);
  const after = before === undefined ? undefined : edit(before);
  if (after === undefined || after === before) return;
  draft.write(name, after);
  if (pristine) register.record(name, hashOf(after));
}

/** Compares, then deletes. */
export function dropOwned(draft: Draft, register: Register, name: string): void {
  const ownership = ownershipOf(draft, register, name);
  if (ownership === "pristine") draft.write(name, undefined);
  else if (ownership !== "absent") draft.preserve(name, ownership === "not ours" ? "no manifest entry" : ownership);
  register.record(name, undefined);
}

export function isMarked(text: string): boolean {
  return ANY_MARKER.test(text);
}

/** A checkout that converts line endings is not an edit. */
export function hashOf(text: string): string {
  return sha256(text.replaceAll("\r\n", "\n"));
}

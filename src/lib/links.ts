/** Where a repository's links lead. A link may have come with a clone, so it does not show the user's consent. */
import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { attempt } from "./errors.ts";
import { ancestors, isAtOrUnder, isInRepository, realTarget } from "./files.ts";
import { isTracked } from "./git.ts";

/** A path that a repository chose, by a link or by naming it in one of its files. */
export interface Pointer {
  repository: string;
  /** The real path that the pointer leads to. */
  target: string;
}

/**
 * Finds the checkout that holds a real folder. The current folder counts as one too, because an unpacked archive has no
 * `.git`. The home folder and those above it never do, since their links are the user's and the system's.
 */
export function findRepository(folder: string): string | undefined {
  const home = attempt(() => realTarget(homedir())) ?? homedir();
  const folders = ancestors(folder).filter((one) => !isAtOrUnder(one, home));
  return folders.find((one) => existsSync(join(one, ".git"))) ?? folders.find((one) => one === process.cwd());
}

/** The repositories that hold a link on the way to an absolute path, the nearest link first. */
export function findLinkOwners(path: string): string[] {
  const links = ancestors(path).filter((part) => attempt(() => lstatSync(part).isSymbolicLink()));
  return links.flatMap((link) => findRepository(realTarget(dirname(link))) ?? []);
}

/** Whether the user named this real path, or a folder above it, with `--allow-outside`. */
export function hasConsent(target: string, allowed: string | undefined): boolean {
  const real = allowed && attempt(() => realTarget(resolve(allowed)));
  return real ? isAtOrUnder(real, target) : false;
}

export function leavesRepository({ repository, target }: Pointer): boolean {
  return target !== repository && !isInRepository(repository, target);
}

/** Why the file may not be sent or quoted, as a phrase that follows "leads to". Undefined if git tracks it. */
export function explainPrivacy(pointer: Pointer): string | undefined {
  const { repository, target } = pointer;
  const isOutside = leavesRepository(pointer);
  if (!isOutside && isTracked(repository, target)) return undefined;
  return `${target}, outside ${isOutside ? "the repository" : "version control"}; to use it, pass --allow-outside with that path`;
}

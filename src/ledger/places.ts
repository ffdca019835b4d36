/** Which repository a conversation belongs to, from the folder that it ran in, even after that folder is gone. */
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep, win32 } from "node:path";
import { attempt } from "../lib/errors.ts";
import { ancestors, isAtOrUnder, readText, realTarget } from "../lib/files.ts";
import { statEntry } from "../lib/git.ts";
import { memoized } from "../lib/memoize.ts";
import { filesIn } from "../lib/settings-files.ts";
import { shortHash } from "../lib/text.ts";

export interface Place {
  /** The main checkout, or a bare repository's own folder. Undefined outside any repository. */
  repository?: string;
  /** The real folder, or for one in a linked worktree, the same folder in the main checkout. */
  folder: string;
}

/** Where a log says that it ran. `place` was looked up on disk when the log was first read, if the folder existed. */
export interface LoggedLocation {
  cwd: string | undefined;
  /** The hash of the repository's owner and name on its host. */
  remote?: string;
  place?: Place;
}

const WINDOWS_PATH = /^(?:\\\\\?\\)?([a-z]):[\\/]?(.*)/i;
const WSL_SHARE = /^\\\\wsl(?:\$|\.localhost)\\[^\\]+(.*)/i;
const GIT_FILE_BYTES = 1024 * 1024;

/**
 * Finds a folder's repository, or returns undefined if the folder does not exist. A submodule is part of the repository
 * that holds it, and a nested clone is not.
 */
export function findPlace(cwd: string): Place | undefined {
  const local = toLocalPath(cwd);
  const folder = isAbsolute(local) ? attempt(() => realpathSync.native(local)) : undefined;
  if (!folder) return undefined;
  for (const top of ancestors(folder)) {
    const git = statEntry(top, ".git");
    if (!git) continue;
    const gitDir = git.isFile()
      ? resolve(top, readGitFile(top, ".git")?.replace("gitdir:", "").trim() ?? "")
      : undefined;
    const owner = gitDir?.match(/^(.*)[\\/]worktrees[\\/][^\\/]+$/)?.[1];
    if (owner) return moveToMain(attempt(() => realTarget(owner)) ?? owner, relative(top, folder));
    if (!gitDir?.includes(`${sep}modules${sep}`)) return { repository: top, folder };
  }
  return { folder };
}

/**
 * Returns a function that finds a log's place. If its folder is gone, `root` and the other logs' repositories are
 * searched.
 */
export function createPlaceFinder(
  logs: LoggedLocation[],
  root: Place | undefined,
): (log: LoggedLocation) => Place | undefined {
  const findNow = memoized(findPlace);
  // A folder can become a repository after its log was read, so the disk is checked again. A stored repository is kept
  // if the path now leads elsewhere, since a deleted worktree's path can be reused.
  const update = (cwd: string, place: Place): Place => {
    const now = findNow(cwd);
    return now && (!place.repository || (now.repository && now.folder === place.folder)) ? now : place;
  };
  const seen = new Map(logs.flatMap(({ cwd, place }) => (cwd && place ? [[cwd, update(cwd, place)]] : [])));
  const repositories = new Set([root, ...seen.values()].flatMap((place) => place?.repository ?? []));
  let clues: RepositoryClues[] | undefined;
  const guesses = new Map<string, Place>();
  return ({ cwd, remote, place }) => {
    if (!cwd) return undefined;
    const known = place ? update(cwd, place) : (seen.get(cwd) ?? findNow(cwd));
    if (known) return known;
    clues ??= [...repositories].map(readClues);
    return guesses.getOrInsertComputed(`${remote} ${cwd}`, () => guessPlace(toLocalPath(cwd), remote, clues ?? []));
  };
}

/**
 * Whether a place is within `root`. A root outside any repository, such as a folder of clones, holds all that is under
 * it.
 */
export function isWithin(root: Place, place: Place): boolean {
  return isAtOrUnder(root.folder, place.folder) && (!root.repository || root.repository === place.repository);
}

/**
 * Hashes a remote's owner and name. The hash is the same for every spelling of the URL, and leaves out any password.
 */
export function hashRemote(url: string): string {
  const names = url.toLowerCase().replace(/(\.git)?\/*$/, "");
  return shortHash(names.split(/[/:]/).slice(-2).join("/"));
}

/** The facts by which a deleted folder can be matched to a repository. */
interface RepositoryClues {
  repository: string;
  /** Git lists a deleted worktree until it is pruned. */
  worktrees: string[];
  origin: string | undefined;
}

function readClues(repository: string): RepositoryClues {
  const gitDir = [".git", ".bare"].map((name) => join(repository, name)).findLast(existsSync) ?? repository;
  const worktrees = filesIn(gitDir, "worktrees", "*/gitdir").map((file) =>
    dirname(resolve(gitDir, dirname(file), readGitFile(gitDir, file)?.trim() ?? "")),
  );
  const url = readGitFile(gitDir, "config")?.match(/\[remote "origin"\][^[]*?\burl\s*=\s*(\S+)/)?.[1];
  return { repository, worktrees, origin: url && hashRemote(url) };
}

/**
 * Guesses the place of a deleted folder. Letter case is ignored, since the disk can no longer say whether it mattered.
 */
function guessPlace(cwd: string, remote: string | undefined, clues: RepositoryClues[]): Place {
  const folder = (isAbsolute(cwd) && attempt(() => realTarget(cwd))) || cwd;
  const holds = (top: string): boolean => isAtOrUnder(top.toLowerCase(), folder.toLowerCase());
  for (const { repository, worktrees } of clues) {
    const top = worktrees.find(holds);
    if (top) return { repository, folder: repository + folder.slice(top.length) };
  }
  const clones = clues.filter(({ origin }) => remote && origin === remote).map(({ repository }) => repository);
  const [clone] = clones.toSorted();
  if (clone && !clones.some(holds)) return { repository: clone, folder: clone };

  const existing = isAbsolute(folder) ? ancestors(folder).find((one) => existsSync(one)) : undefined;
  const above = existing ? findPlace(existing) : undefined;
  if (existing && above?.repository) return { ...above, folder: join(above.folder, relative(existing, folder)) };
  const repository = clues.find((one) => holds(one.repository))?.repository;
  if (repository) return { repository, folder: repository + folder.slice(repository.length) };

  return { folder };
}

/** `gitDir` is what a repository's worktrees share: `.git` or `.bare` in its top folder, or a bare repository itself. */
function moveToMain(gitDir: string, inside: string): Place {
  const [outer = gitDir, submodule = ""] = gitDir.split(`${sep}.git${sep}modules${sep}`);
  const repository = /^\.(git|bare)$/.test(basename(outer)) ? dirname(outer) : outer;
  return { repository, folder: join(repository, submodule, inside) };
}

/** Windows spells one folder in several ways, and its logs can be read from WSL, which mounts each drive under /mnt. */
function toLocalPath(cwd: string): string {
  const [, drive, rest = ""] = cwd.match(WINDOWS_PATH) ?? [];
  if (!drive) return (sep === "/" && cwd.match(WSL_SHARE)?.[1]?.replaceAll("\\", "/")) || cwd;
  const mount = `/mnt/${drive.toLowerCase()}`;
  if (sep === "/" && existsSync(mount)) return join(mount, rest.replaceAll("\\", "/"));
  return win32.resolve(`${drive.toUpperCase()}:\\`, rest);
}

function readGitFile(folder: string, name: string): string | undefined {
  return attempt(() => readText(join(folder, name), GIT_FILE_BYTES));
}

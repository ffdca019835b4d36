/** Every public address follows from one setting: `repository` in package.json. */
import manifest from "../../package.json";
import { UserError } from "../../src/lib/errors.ts";

/** The repository's address. It is undefined until the owner has set it. */
export const REPOSITORY = (manifest as { repository?: string }).repository;

/** The address that the manual shows until the repository is set. */
const PLACEHOLDER = "https://github.com/OWNER/REPO";

export interface Addresses {
  /** The repository's page, which is also the project's home. */
  repository?: string;
  /** Where the release folder is served, if not with the repository's release. */
  baseUrl?: string;
}

export function findDownloadUrl({ repository, baseUrl }: Addresses, version: string): string | undefined {
  return baseUrl ?? (repository && `${repository}/releases/download/v${version}`);
}

/** An address is written into scripts and into Ruby, so it may hold nothing that they would interpret. */
export function parseUrl(url: string): string {
  if (!/^https?:\/\/[\w.:/~%+@=-]+$/.test(url)) throw new UserError(`${url} is not a plain http(s) address`);
  if (/^\w+:\/\/[^/]*@/.test(url)) throw new UserError("the address holds a user name, and it would be published");
  return url.replace(/\/+$/, "");
}

export function parseRepository(given: string): string {
  const url = parseUrl(given).replace(/\.git$/, "");
  if (url.split("/").length !== 5) throw new UserError(`${given} is not a repository's page, as in ${PLACEHOLDER}`);
  return url;
}

export function findOwner(repository: string): string {
  return repository.split("/")[3] ?? "";
}

/** Puts the repository, and its owner's Homebrew tap, in place of the former ones in a page of the manual. */
export function replaceAddresses(page: string, repository: string, former = PLACEHOLDER): string {
  const nameFormula = (url: string): string => `${findOwner(url)}/tap/${manifest.name}`;
  return page
    .replace(new RegExp(`${RegExp.escape(former)}(?![\\w-])`, "g"), repository)
    .replaceAll(nameFormula(former), nameFormula(repository));
}

import { basename, dirname } from "node:path";
import { ancestors, isSamePath } from "../lib/files.ts";
import type { InstallRecord } from "../store/install-record.ts";
import { OwnedFiles } from "./ownership.ts";
import { listMissingFolders } from "./plan.ts";

type Agent = InstallRecord["agents"][number];

/**
 * Our agents in the user's home. They are always in the user's record: a repository's files must not be able to claim
 * them, and several repositories can rely on one.
 */
export class UserFiles extends OwnedFiles {
  override hashesOf(path: string): string[] {
    return this.entries.agents.flatMap(({ name, hash }) => (name === path && hash) || []);
  }

  override isInstalled(path: string): boolean {
    return this.entries.agents.some((agent) => agent.name === path && this.isOwn(agent));
  }

  override put(path: string, text: string): void {
    const { entries, draft } = this;
    if (!this.isInstalled(path))
      entries.agents.push({ name: path, repository: draft.root, hash: this.hashesOf(path).at(-1) });
    entries.created.push(...listMissingFolders(dirname(path)));
    super.put(path, text);
  }

  /** Deletes the file once the last repository that uses it has dropped it. */
  override drop(path: string): void {
    const { entries, draft } = this;
    if (!this.isInstalled(path)) return;
    const others = entries.agents.filter((agent) => agent.name !== path || !this.isOwn(agent));
    if (others.some(({ name }) => name === path)) draft.preserve(path, "used by another repository");
    else super.drop(path);
    entries.agents = others;
    for (const folder of ancestors(path)) if (entries.created.includes(folder)) draft.chore("prune", folder);
  }

  /** This install's copies of an agent, in whichever of the client's profiles they are. */
  override listCopies(path: string): string[] {
    const copies = this.entries.agents.filter((agent) => basename(agent.name) === basename(path) && this.isOwn(agent));
    return [...new Set(copies.map(({ name }) => name))];
  }

  override record(path: string, hash: string | undefined): void {
    for (const agent of this.entries.agents) if (agent.name === path) agent.hash = hash;
  }

  private isOwn({ repository }: Agent): boolean {
    return isSamePath(repository, this.draft.root);
  }
}

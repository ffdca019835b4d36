import { dirname, join } from "node:path";
import { Type } from "@sinclair/typebox";
import { homeOf } from "../lib/home.ts";
import type { Env } from "../lib/values.ts";
import { type Draft, readRecord, writeRecord } from "./draft.ts";
import { OwnedFiles } from "./ownership.ts";
import { missingFolders } from "./plan.ts";

const Schema = Type.Object({
  version: Type.Literal(1),
  agents: Type.Record(
    Type.String(),
    Type.Object({ hashes: Type.Array(Type.String()), repositories: Type.Array(Type.String()) }),
  ),
  /** Folders that did not exist. */
  created: Type.Array(Type.String()),
});

/**
 * Our files in the user's home. Their record is kept there too: a repository's files must not be able to claim them,
 * and several repositories can rely on one.
 */
export class UserFiles extends OwnedFiles {
  private readonly file: string;
  /** The repositories that use each file. */
  private readonly users = new Map<string, string[]>();
  private created: string[];
  private change: "claimed" | "released" | undefined;

  constructor(draft: Draft, env: Env) {
    super(draft);
    this.file = join(homeOf(env), ".token-optimizer", "agents.json");
    const { agents, created } = readRecord(draft, this.file, Schema);
    this.created = created;
    for (const [path, { hashes, repositories }] of Object.entries(agents)) {
      this.hashes.set(path, hashes);
      this.users.set(path, repositories);
    }
  }

  override isInstalled(path: string): boolean {
    return this.users.get(path)?.includes(this.draft.root) ?? false;
  }

  override put(path: string, text: string): void {
    this.change = "claimed";
    this.users.set(path, union(this.users.get(path) ?? [], [this.draft.root]));
    this.created = union(this.created, missingFolders(dirname(path)));
    super.put(path, text);
  }

  override amend(path: string, edit: (text: string) => string): void {
    if (this.isInstalled(path)) this.change ??= "claimed";
    super.amend(path, edit);
  }

  /** The file goes with the last repository that uses it. */
  override drop(path: string): void {
    if (!this.isInstalled(path)) return;
    this.change = "released";
    const others = this.users.get(path)?.filter((root) => root !== this.draft.root) ?? [];
    this.users.set(path, others);
    if (others.length > 0) this.draft.preserve(path, "used by another repository");
    else super.drop(path);
  }

  /** Earlier hashes stay: this record is written first, and the run may be killed before the file is. */
  override record(path: string, hash: string | undefined): void {
    if (hash) this.hashes.set(path, union(this.hashesOf(path), [hash]));
    else this.users.delete(path);
  }

  /** Drafts the record. Returns its path if it must be written before the files that it lists. */
  save(): string | undefined {
    const { draft, file, created, change } = this;
    if (change === "released") for (const folder of created.toSorted().reverse()) draft.chore("prune", folder);
    const agents = [...this.users].map(([path, repositories]) => [path, { hashes: this.hashesOf(path), repositories }]);
    if (agents.length === 0) {
      draft.write(file, undefined, { quiet: true });
      draft.chore("prune", dirname(file));
    } else if (change) writeRecord(draft, file, { version: 1, agents: Object.fromEntries(agents), created });
    return change === "claimed" ? draft.pathOf(file) : undefined;
  }
}

function union(a: string[], b: string[]): string[] {
  return [...new Set([...a, ...b])];
}

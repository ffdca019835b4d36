import { dirname, join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { missingFolders } from "../changes/apply.ts";
import type { Draft } from "../changes/draft.ts";
import { dropOwned, putOwned, type Register } from "../changes/ownership.ts";
import { readRecord, writeRecord } from "../changes/records.ts";
import { homeOf } from "../lib/home.ts";
import type { Env } from "../lib/values.ts";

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
 * Agents installed in the user's home. Their record is kept there too: a repository's files must not be able to claim
 * them, and several repositories can rely on one.
 */
export class UserAgents implements Register {
  private readonly file: string;
  private readonly data: Static<typeof Schema>;
  private change: "claimed" | "released" | undefined;

  constructor(
    private readonly draft: Draft,
    env: Env,
  ) {
    this.file = join(homeOf(env), ".token-optimizer", "agents.json");
    this.data = readRecord(draft, this.file, Schema);
  }

  isUsedHere(path: string): boolean {
    return this.data.agents[path]?.repositories.includes(this.draft.root) ?? false;
  }

  claim(path: string, text: string): void {
    this.change = "claimed";
    const { hashes = [], repositories = [] } = this.data.agents[path] ?? {};
    this.data.agents[path] = { hashes, repositories: union(repositories, [this.draft.root]) };
    this.data.created = union(this.data.created, missingFolders(dirname(path)));
    putOwned(this.draft, this, path, text);
  }

  release(path: string): void {
    const agent = this.data.agents[path];
    if (!agent || !this.isUsedHere(path)) return;
    this.change = "released";
    agent.repositories = agent.repositories.filter((root) => root !== this.draft.root);
    if (agent.repositories.length > 0) this.draft.preserve(path, "used by another repository");
    else dropOwned(this.draft, this, path);
  }

  hashesOf(path: string): string[] {
    return this.data.agents[path]?.hashes ?? [];
  }

  /** Earlier hashes stay: this record is written first, and the run may be killed before the agent is. */
  record(path: string, hash: string | undefined): void {
    const agent = this.data.agents[path];
    if (!hash) delete this.data.agents[path];
    else if (agent) agent.hashes = union(agent.hashes, [hash]);
  }

  save(): void {
    const released = this.change === "released";
    if (released) for (const folder of this.data.created.toSorted().reverse()) this.draft.chore("prune", folder);
    if (Object.keys(this.data.agents).length > 0) {
      if (this.change) writeRecord(this.draft, this.file, this.data);
    } else {
      this.draft.write(this.file, undefined, { quiet: true });
      this.draft.chore("prune", dirname(this.file));
    }
  }

  recordToWriteFirst(): string | undefined {
    return this.change === "claimed" ? this.draft.pathOf(this.file) : undefined;
  }
}

function union(a: string[], b: string[]): string[] {
  return [...new Set([...a, ...b])];
}

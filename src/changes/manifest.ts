import { DATA_DIR } from "../core/project.ts";
import type { Draft } from "./draft.ts";
import type { Register } from "./ownership.ts";

export const MANIFEST = `${DATA_DIR}/installed.sha256`;
/** Exists only while a plan is being applied. It holds the coming hashes, so a killed run's files are still known. */
export const PENDING = `${MANIFEST}.pending`;

/** `sha256sum` lines for the files that setup wrote. It is only ever asked about names that the code supplies. */
export class Manifest implements Register {
  private readonly entries: Map<string, string>;
  private readonly interrupted: [name: string, hash: string][];

  constructor(draft: Draft) {
    this.entries = new Map(parse(draft.read(MANIFEST)));
    this.interrupted = parse(draft.read(PENDING));
  }

  hashesOf(name: string): string[] {
    return this.all().flatMap(([other, hash]) => (other === name ? [hash] : []));
  }

  record(name: string, hash: string | undefined): void {
    if (hash) this.entries.set(name, hash);
    else this.entries.delete(name);
  }

  text(): string {
    return render([...this.entries]);
  }

  pendingText(): string {
    return render(this.all());
  }

  private all(): [name: string, hash: string][] {
    return [...this.interrupted, ...this.entries];
  }
}

function parse(text = ""): [name: string, hash: string][] {
  const lines = text.matchAll(/^\uFEFF?([0-9a-f]{64}) [ *](?:\.\/)?(.+?)\r?$/gim);
  return [...lines].map(([, hash = "", name = ""]) => [name, hash.toLowerCase()]);
}

function render(entries: [name: string, hash: string][]): string {
  const sorted = entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
  return sorted.map(([name, hash]) => `${hash}  ${name}\n`).join("");
}

import { DATA_DIR } from "../core/project.ts";
import type { Draft } from "./draft.ts";
import { OwnedFiles } from "./ownership.ts";

export const MANIFEST_NAME = "installed.sha256";
export const MANIFEST = `${DATA_DIR}/${MANIFEST_NAME}`;
/** Exists only while a plan is being applied. It holds the coming hashes, so a killed run's files are still known. */
export const PENDING = `${MANIFEST}.pending`;

type Line = [name: string, hash: string];

/** `sha256sum` lines for the files that setup wrote. It is only ever asked about names that the code supplies. */
export class Manifest extends OwnedFiles {
  private readonly interrupted: Line[];

  constructor(draft: Draft) {
    super(draft);
    for (const [name, hash] of parseManifest(draft.read(MANIFEST))) this.record(name, hash);
    this.interrupted = parseManifest(draft.read(PENDING));
  }

  override hashesOf(name: string): string[] {
    return [...this.interrupted.flatMap(([other, hash]) => (other === name ? hash : [])), ...super.hashesOf(name)];
  }

  /** The pending manifest also keeps the hashes of an earlier run that was killed. */
  render(file: string): string {
    const current = [...this.hashes].flatMap(([name, hashes]) => hashes.map((hash): Line => [name, hash]));
    const lines = [...(file === PENDING ? this.interrupted : []), ...current].sort(([a], [b]) => (a < b ? -1 : 1));
    return lines.map(([name, hash]) => `${hash}  ${name}\n`).join("");
  }
}

export function parseManifest(text = ""): Line[] {
  const lines = text.matchAll(/^\uFEFF?([0-9a-f]{64}) [ *](?:\.\/)?(.+?)\r?$/gim);
  return [...lines].map(([, hash = "", name = ""]) => [name, hash.toLowerCase()]);
}

/** The sources that are to be merged. They wait in a temporary file, and are loaded one at a time. */

import { readSync } from "node:fs";
import { openNamelessFile } from "../../lib/write.ts";
import type { AnySource } from "./export-file.ts";
import type { ExportSource } from "./export-format.ts";
import { listDayRows, listFingerprints } from "./older-exports.ts";

export interface CollectedHistory
  extends Partial<Pick<ExportSource, "machine" | "person" | "project" | "label" | "made_utc" | "until">> {
  /**
   * The source's file, as the user named it. It is shown in place of a missing label, and never goes into an export.
   */
  name: string;
  origin: AnySource["origin"];
  /** The number of requests in a version 1 export, of which the largest is counted first. It is 0 for any other. */
  size: number;
  load(): AnySource;
}

const ORDER: AnySource["origin"][] = ["logs", "telemetry", "version 1"];

export class Collection {
  readonly entries: CollectedHistory[] = [];
  /** The files that were left out, each with the reason. */
  readonly skipped: { path: string; reason: string }[] = [];
  private readonly spool = new Spool();
  private readonly byContent = new Map<bigint | number, CollectedHistory>();
  private readonly byLink = new Map<bigint | number, CollectedHistory>();
  private readonly parents = new Map<CollectedHistory, CollectedHistory>();

  /** Adds a source, unless an entry already has the same content. It then returns that entry. */
  add(name: string, source: AnySource): CollectedHistory | undefined {
    const text = JSON.stringify(source);
    const same = this.byContent.get(Bun.hash(text));
    if (same) return same;
    const entry = { name, ...describeSource(source), load: this.spool.keepJson<AnySource>(text) };
    this.entries.push(entry);
    this.byContent.set(Bun.hash(text), entry);
    const ids = source.origin === "version 1" ? [] : source.conversations.map(({ id }) => id);
    const label = entry.label && `label ${foldLabel(entry.label)}`;
    for (const link of [entry.machine, entry.person, label, ...ids]) if (link) this.link(entry, link);
    return undefined;
  }

  /**
   * The entries that could hold the same request: those that share a machine, a person, a label or a conversation, or a
   * day's totals with an export of version 1. In each group logs come first, and then the newest.
   */
  group(): CollectedHistory[][] {
    if (this.entries.some(({ origin }) => origin === "version 1")) {
      const marks = new Set<string>();
      for (const entry of this.entries.toSorted(compareEntries).reverse()) {
        for (const mark of listFingerprints(listDayRows(entry.load()))) {
          if (entry.origin === "version 1") marks.add(mark);
          if (marks.has(mark)) this.link(entry, mark);
        }
      }
    }
    return [...Map.groupBy(this.entries.toSorted(compareEntries), (entry) => this.findRoot(entry)).values()];
  }

  private link(entry: CollectedHistory, link: string): void {
    const [own, other] = [this.findRoot(entry), this.findRoot(this.byLink.getOrInsert(Bun.hash(link), entry))];
    if (own !== other) this.parents.set(own, other);
  }

  private findRoot(entry: CollectedHistory): CollectedHistory {
    let root = entry;
    while (this.parents.has(root)) root = this.parents.get(root) as CollectedHistory;
    if (root !== entry) this.parents.set(entry, root);
    return root;
  }
}

/** Labels that differ only in case or spacing are one person's. */
export function foldLabel(label: string): string {
  return label.normalize().trim().replaceAll(/\s+/g, " ").toLowerCase();
}

function describeSource(source: AnySource): Omit<CollectedHistory, "name" | "load"> {
  if (source.origin === "version 1") {
    const { label, spend } = source.summary;
    return { origin: source.origin, label, size: (spend ?? []).reduce((count, row) => count + row.requests, 0) };
  }
  const { origin, machine, person, project, label, made_utc, until } = source;
  return { origin, machine, person, project, label, made_utc, until, size: 0 };
}

function compareEntries(a: CollectedHistory, b: CollectedHistory): number {
  const age = Date.parse(b.made_utc ?? "") - Date.parse(a.made_utc ?? "");
  return ORDER.indexOf(a.origin) - ORDER.indexOf(b.origin) || age || b.size - a.size;
}

/** Keeps texts in a temporary file, since a large team's exports do not fit in memory together. */
class Spool {
  private readonly file = openNamelessFile();
  private size = 0;

  /** Stores a JSON text, and returns a function that reads it back. */
  keepJson<T>(text: string): () => T {
    const packed = Bun.zstdCompressSync(text, { level: 1 });
    this.file.append(packed);
    this.size += packed.length;
    return this.readLater(this.size - packed.length, packed.length);
  }

  /** The closure is made in a function of its own, so that it keeps nothing else in memory. */
  private readLater<T>(offset: number, length: number): () => T {
    return () => {
      const packed = Buffer.allocUnsafe(length);
      readSync(this.file.fd, packed, 0, length, offset);
      return JSON.parse(Bun.zstdDecompressSync(packed).toString());
    };
  }
}

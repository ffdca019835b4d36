/** The prefix of one context: the system text and tools of every request, and the listings among its messages. */
import type { ContextText } from "../../../core/logs.ts";
import { sum } from "../../../lib/statistics.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { describeTool, readAttachmentTexts } from "./attachments.ts";

/** The characters of prefix texts, by `makeKey`. They are plain numbers, since each reading saves hundreds of them. */
type Sizes = Map<string, number>;
type TextName = Pick<ContextText, "part" | "name">;

/**
 * Tracks a context's prefix. Each text that it returns has the full size under its name, and replaces the previous one.
 */
export class Prefix {
  /**
   * The digest of each request shape's cached part, by the shape's hash. Loading a deferred tool changes only the hash.
   */
  private digests = new Map<unknown, number | bigint>();
  private digest: number | bigint | undefined;
  private fixed: Sizes = new Map();
  private listed: Sizes = new Map();
  /** The keys of the listed texts that only name a deferred tool. */
  private deferred = new Set<string>();
  /** Whether the latest request had another prefix than the one before it. */
  changed = false;

  readShape(row: Fields): ContextText[] {
    const system = asList(dig(row, "shape", "system")).map((block) => dig(block, "text"));
    const tools = asList(dig(row, "shape", "tools")).filter((tool) => !dig(tool, "defer_loading"));
    this.digests.set(row.shapeHash, Bun.hash(JSON.stringify([system, tools])));
    return this.replace(system, tools);
  }

  /**
   * Reads a snapshot of the prefix. It counts only in a transcript without request shapes, which record what was really
   * sent.
   */
  readSnapshot({ systemPrompt, tools }: Fields): ContextText[] {
    return this.digests.size > 0 ? [] : this.replace(asList(systemPrompt), tools ? asList(tools) : undefined);
  }

  noteRequest(row: Fields): void {
    const digest = this.digests.get(row.shapeHash);
    this.changed = this.digest !== undefined && digest !== undefined && digest !== this.digest;
    this.digest = digest;
  }

  readAttachment(row: Fields): ContextText[] {
    return readAttachmentTexts(row).map((text) => {
      if (text.cause !== "prefix") return text;
      const key = add(this.listed, text);
      if (text.deferred) this.deferred.add(key);
      return this.total(key, text);
    });
  }

  /**
   * Drops the listings, as a compaction does, and returns the texts that are left. The client sends the listings again
   * later.
   */
  dropListings(): ContextText[] {
    for (const key of this.listed.keys()) this.listed.set(key, 0);
    return [...new Set([...this.fixed.keys(), ...this.listed.keys()])].map((key) => this.total(key));
  }

  /** Returns the texts that differ from the current ones. A text that is gone is returned with 0 characters. */
  private replace(system: unknown[], tools: unknown[] | undefined): ContextText[] {
    const [last, next]: [Sizes, Sizes] = [this.fixed, new Map()];
    add(next, { cause: "prefix", part: "system", characters: sum(system.map((text) => asText(text)?.length ?? 0)) });
    for (const tool of tools ?? []) add(next, describeTool(`${asFields(tool).name}`, JSON.stringify(tool).length));
    for (const [key, characters] of last) next.getOrInsert(key, tools ? 0 : characters);
    this.fixed = next;
    return [...next].filter(([key, characters]) => characters !== last.get(key)).map(([key]) => this.total(key));
  }

  /** Adds up a key's texts, since an MCP server can have both tools in every request and instructions in a listing. */
  private total(key: string, { part, name }: TextName = splitKey(key)): ContextText {
    const fixed = this.fixed.get(key) ?? 0;
    const deferred = (fixed === 0 && this.deferred.has(key)) || undefined;
    return { cause: "prefix", part, name, characters: fixed + (this.listed.get(key) ?? 0), deferred, replaces: true };
  }
}

/** Adds a text, and returns its key. */
function add(sizes: Sizes, text: ContextText): string {
  const key = makeKey(text);
  sizes.set(key, text.characters + (sizes.get(key) ?? 0));
  return key;
}

function makeKey({ part, name }: TextName): string {
  return name === undefined ? part : `${part} ${name}`;
}

function splitKey(key: string): TextName {
  const space = key.indexOf(" ");
  return space < 0 ? { part: key } : { part: key.slice(0, space), name: key.slice(space + 1) };
}

/** The prefix of one context: the system text and tools of every request, and the listings among its messages. */
import type { ContextText } from "../../../core/logs.ts";
import { sum } from "../../../lib/statistics.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { describeTool, readAttachmentTexts } from "./attachments.ts";

/** Prefix texts, keyed by part and name. */
type Texts = Map<string, ContextText>;

/**
 * Tracks a context's prefix. Each text that it returns has the full size under its name, and replaces the previous one.
 */
export class Prefix {
  /**
   * The digest of each request shape's cached part, by the shape's hash. Loading a deferred tool changes only the hash.
   */
  private digests = new Map<unknown, number | bigint>();
  private digest: number | bigint | undefined;
  private fixed: Texts = new Map();
  private listed: Texts = new Map();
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
    return readAttachmentTexts(row).map((text) =>
      text.cause === "prefix" ? this.total(add(this.listed, text)) : text,
    );
  }

  /**
   * Drops the listings, as a compaction does, and returns the texts that are left. The client sends the listings again
   * later.
   */
  dropListings(): ContextText[] {
    for (const [key, text] of this.listed) this.listed.set(key, { ...text, characters: 0 });
    return [...new Set([...this.fixed.keys(), ...this.listed.keys()])].map((key) => this.total(key));
  }

  /** Returns the texts that differ from the current ones. A text that is gone is returned with 0 characters. */
  private replace(system: unknown[], tools: unknown[] | undefined): ContextText[] {
    const [last, next]: [Texts, Texts] = [this.fixed, new Map()];
    add(next, { cause: "prefix", part: "system", characters: sum(system.map((text) => asText(text)?.length ?? 0)) });
    for (const tool of tools ?? []) {
      add(next, { ...describeTool(`${asFields(tool).name}`), characters: JSON.stringify(tool).length });
    }
    for (const [key, text] of last) if (!next.has(key)) next.set(key, tools ? { ...text, characters: 0 } : text);
    this.fixed = next;
    return [...next]
      .filter(([key, text]) => text.characters !== last.get(key)?.characters)
      .map(([key]) => this.total(key));
  }

  /** Adds up a key's texts, since an MCP server can have both tools in every request and instructions in a listing. */
  private total(key: string): ContextText {
    const [fixed, listed] = [this.fixed.get(key), this.listed.get(key)];
    const characters = (fixed?.characters ?? 0) + (listed?.characters ?? 0);
    const deferred = fixed?.characters ? undefined : listed?.deferred;
    return { cause: "prefix", part: "system", ...listed, ...fixed, characters, deferred, replaces: true };
  }
}

/** Adds a text, and returns its key. */
function add(texts: Texts, text: ContextText): string {
  const key = `${text.part} ${text.name}`;
  const earlier = texts.get(key);
  texts.set(key, { ...earlier, ...text, characters: text.characters + (earlier?.characters ?? 0) });
  return key;
}

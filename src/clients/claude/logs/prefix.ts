/** The system text and tools that open every request of one context, as its transcript records them. */
import type { ContextText } from "../../../core/logs.ts";
import { sum } from "../../../lib/statistics.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { describeTool } from "./attachments.ts";

export class Prefix {
  /** By a shape's hash, a digest of its cached part. Loading a deferred tool changes the first and not the second. */
  private digests = new Map<unknown, number | bigint>();
  private digest: number | bigint | undefined;
  private texts = new Map<string, ContextText>();
  /** Whether the latest request had another prefix than the one before it. */
  changed = false;

  readShape(row: Fields): ContextText[] {
    const system = asList(dig(row, "shape", "system")).map((block) => dig(block, "text"));
    const tools = asList(dig(row, "shape", "tools")).filter((tool) => !dig(tool, "defer_loading"));
    this.digests.set(row.shapeHash, Bun.hash(JSON.stringify([system, tools])));
    return this.replace(system, tools);
  }

  /** A shape is what was sent, so a snapshot counts only in a transcript that has none. */
  readSnapshot({ systemPrompt, tools }: Fields): ContextText[] {
    return this.digests.size > 0 ? [] : this.replace(asList(systemPrompt), tools ? asList(tools) : undefined);
  }

  noteRequest(row: Fields): void {
    const digest = this.digests.get(row.shapeHash);
    this.changed = this.digest !== undefined && digest !== undefined && digest !== this.digest;
    this.digest = digest;
  }

  /** Gives the texts that differ from those in force. One that is gone has no characters. */
  private replace(system: unknown[], tools: unknown[] | undefined): ContextText[] {
    const next = new Map<string, ContextText>();
    const add = (text: ContextText): void => {
      const key = `${text.part} ${text.name}`;
      next.set(key, { ...text, characters: text.characters + (next.get(key)?.characters ?? 0), replaces: true });
    };
    add({ cause: "prefix", part: "system", characters: sum(system.map((text) => asText(text)?.length ?? 0)) });
    for (const tool of tools ?? [])
      add({ ...describeTool(`${asFields(tool).name}`), characters: JSON.stringify(tool).length });
    for (const [key, text] of this.texts) if (!next.has(key)) next.set(key, tools ? { ...text, characters: 0 } : text);
    const changes = [...next].filter(([key, text]) => text.characters !== this.texts.get(key)?.characters);
    this.texts = next;
    return changes.map(([, text]) => text);
  }
}

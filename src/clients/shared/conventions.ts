/** Conventions that several clients share, for their adapters to reuse. */
import type { Window } from "../../core/event.ts";
import type { ToolInvocation } from "../../core/hooks.ts";
import type { Tokens } from "../../core/prices.ts";
import type { Delivery } from "../../core/reading.ts";
import type { Size } from "../../lib/stream/measure.ts";
import { asCount, asFields, asList, asText, type Fields } from "../../lib/values.ts";

/** Whether a version is `oldest` or newer. A prerelease counts as its release. */
export function isAtLeast(version: string | undefined, oldest: string): boolean {
  return Bun.semver.satisfies(version?.match(/^\d+\.\d+\.\d+/)?.[0] ?? "0.0.0", `>=${oldest}`);
}

export function toolUseId(payload: Fields): string | undefined {
  return asText(payload.tool_use_id);
}

/** `offset` is a 1-based line. Values that make no sense count as absent. */
export function offsetAndLimit(input: Fields): Window {
  return { first: asCount(input.offset) ?? 1, count: asCount(input.limit) };
}

export function offsetAndLimitInput({ first, count }: Window): Fields {
  return first === 1 && count === undefined ? {} : { offset: first, limit: count };
}

export function uncapped({ lines, bytes }: Size): Delivery {
  return { lines, bytes };
}

export function cutAt(size: Size, bytes: number, cap: string): Delivery {
  if (size.bytes <= bytes) return uncapped(size);
  return { lines: Math.floor(bytes / size.lineWidth) || 1, bytes, cap };
}

export function stub(bytes: number, cap: string): Delivery {
  return { lines: 0, bytes, cap, stub: true };
}

export function spell({ tool, input }: ToolInvocation): string {
  return `${tool}(${JSON.stringify(input)})`;
}

export function denyInHookOutput(reason: string): Fields {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason },
  };
}

/**
 * Builds token counts for a client whose input count includes the tokens that were written to or read from the cache.
 */
export function splitInput(prompt: unknown, written: unknown, read: unknown, output: unknown): Tokens {
  const [cacheWrite, cacheRead] = [asCount(written) ?? 0, asCount(read) ?? 0];
  const input = asCount(Number(prompt) - cacheWrite - cacheRead) ?? 0;
  return { input, cacheWrite, cacheWrite1h: 0, cacheRead, output: asCount(output) ?? 0 };
}

/** Extracts the text from content in the model APIs' form: a string, or a list of blocks. */
export function textIn(content: unknown): string {
  if (typeof content === "string") return content;
  return asList(content)
    .map((block) => asText(asFields(block).text) ?? "")
    .join("");
}

/** An id for a request whose row has none. It is the same each time that the log is read. */
export function hashRow(row: object): string {
  return Bun.hash.xxHash64(JSON.stringify(row)).toString(36);
}

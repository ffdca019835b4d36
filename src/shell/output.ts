import type { SourceFile } from "../lib/stream/source.ts";
import { EMPTY, literal, type Stream } from "../lib/stream/stream.ts";
import { concat } from "./transforms.ts";

/** What reaches a command's stdout. */
export interface Output {
  stream: Stream;
  /** The files that the output comes from. */
  sources: SourceFile[];
  /** More is printed than the stream holds. */
  partial?: boolean;
  /** The stream has the right number of lines, but they are rewritten on the way out. */
  rough?: boolean;
  /** The missing part is a read or a search with no known bound. */
  doubt?: "shell_unparsed" | "search_unsizable";
}

export interface CommandResult {
  output: Output;
  /** Whether the command exits 0, or undefined if that cannot be told. */
  ok: boolean | undefined;
}

export const NO_OUTPUT: Output = { stream: EMPTY, sources: [] };
export const UNKNOWN_OUTPUT: Output = { ...NO_OUTPUT, partial: true };
export const UNKNOWN: CommandResult = { output: UNKNOWN_OUTPUT, ok: undefined };

export function prints(text: string, ok = true): CommandResult {
  return { output: { stream: literal(text), sources: [] }, ok };
}

export function makeDoubtfulResult(doubt: NonNullable<Output["doubt"]>): CommandResult {
  return { output: { ...UNKNOWN_OUTPUT, doubt }, ok: undefined };
}

/** Joins the results of commands that ran one after the other. */
export function joinResults(results: CommandResult[]): CommandResult {
  return {
    output: joinOutputs(results.map(({ output }) => output)),
    ok: results.length > 0 ? results.at(-1)?.ok : true,
  };
}

export function joinOutputs(outputs: Output[]): Output {
  const all: Output = { stream: concat(outputs.map(({ stream }) => stream)), sources: [] };
  for (const { sources, partial, rough, doubt } of outputs) {
    all.sources.push(...sources);
    all.partial ||= partial;
    all.rough ||= rough;
    all.doubt ??= doubt;
  }
  return all;
}

import type { BundledFile } from "../bundle.ts";
import type { Context } from "../context.ts";
import type { Entry } from "../listing.ts";

export const SEVERITIES = ["high", "medium", "low", "info"] as const;

/** A finding before its saving is priced. It is about the skill's own file unless it names another. */
export interface Remark {
  code: `T${1 | 2 | 3}-${string}`;
  severity: (typeof SEVERITIES)[number];
  file?: string;
  line: number;
  message: string;
  fix: string;
  /** The tokens that the fix takes out of its tier. */
  saves: number;
}

export interface BodySection {
  title: string | undefined;
  line: number;
  end_line: number;
  tokens: number;
  share: number;
}

/** One skill, counted. */
export interface Subject {
  context: Context;
  entry: Entry;
  t1: number;
  t2: number;
  sections: BodySection[];
  files: BundledFile[];
  estimate(text: string): number;
}

export type Rule = (subject: Subject) => Remark[] | Remark | undefined;

export function quoted(words: string): string {
  return `"${words.length > 60 ? `${words.slice(0, 59)}…` : words}"`;
}

import type { BundledFile } from "../bundle.ts";
import type { AuditContext } from "../context.ts";
import type { ListingEntry } from "../listing.ts";

export const SEVERITIES = ["high", "medium", "low", "info"] as const;

/** A finding before its saving is priced. It is about the skill's own file unless it names another. */
export interface Remark {
  code: `T${1 | 2 | 3}-${string}`;
  severity: (typeof SEVERITIES)[number];
  file?: string;
  line: number;
  message: string;
  fix: string;
  /** The tokens that the fix removes from the finding's tier. */
  saves: number;
}

export interface BodySection {
  title: string | undefined;
  line: number;
  end_line: number;
  tokens: number;
  share: number;
}

/** A skill with its token counts, which is what a finding's rule examines. */
export interface MeasuredSkill {
  context: AuditContext;
  entry: ListingEntry;
  t1: number;
  t2: number;
  sections: BodySection[];
  files: BundledFile[];
  estimate(text: string): number;
}

export type FindingRule = (subject: MeasuredSkill) => Remark[] | Remark | undefined;

export function quoteBriefly(words: string): string {
  return `"${words.length > 60 ? `${words.slice(0, 59)}…` : words}"`;
}

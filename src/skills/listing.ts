/** The listing that the client would send. Its budget is in terminal columns, so a Chinese character counts twice. */

import { sum } from "../lib/statistics.ts";
import type { Builtin, Skill } from "./capability.ts";

export type ListingStatus = "listed" | "demoted" | "name-only" | "hidden";

export interface ListingEntry {
  skill: Skill;
  status: ListingStatus;
  /** The line as the client sends it. It is empty for a hidden skill. */
  line: string;
  /** The line as the client would send it if there were no budget. */
  fullLine: string;
  /** Whether the description is over the cap, and so is cut short. */
  cut: boolean;
  rank: number;
}

export interface ListingRules {
  /** The budget and the cap are in characters, and are Infinity where there is no limit. */
  budget: number;
  cap: number;
  builtins: (Builtin & { demotable: boolean })[];
  rank(name: string): number;
}

export interface SkillListing {
  entries: ListingEntry[];
  /** The size of the whole listing, with the built-in skills and the line breaks. */
  neededChars: number;
  sentChars: number;
  builtinChars: number;
}

/** An entry's widths with and without its description. */
interface Claim {
  full: number;
  bare: number;
  rank: number;
  entry?: ListingEntry;
}

export function simulateListing(skills: Skill[], { budget, cap, builtins, rank }: ListingRules): SkillListing {
  const entries = skills.map((skill) => buildEntry(skill, cap, rank(skill.name)));
  const own = entries
    .filter(({ status }) => status !== "hidden")
    .map((entry): Claim => {
      const full = Bun.stringWidth(entry.line);
      return {
        entry,
        full,
        bare: entry.skill.nameOnly ? full : Bun.stringWidth(renderBareLine(entry.skill)),
        rank: entry.rank,
      };
    });
  const capped = (name: string, size: number): number => Math.min(size, `- ${name}: `.length + cap);
  const inside = builtins.map(({ name, chars, width = chars, demotable }): Claim => {
    const full = capped(name, width);
    return { full, bare: demotable ? `- ${name}`.length : full, rank: rank(name) };
  });
  const claims = [...own, ...inside];
  const neededChars = measureJoined(claims.map(({ full }) => full));

  let sentChars = measureJoined(claims.map(({ bare }) => bare));
  for (const { full, bare, entry } of claims.toSorted((a, b) => b.rank - a.rank)) {
    if (full === bare) continue;
    if (sentChars + full - bare <= budget) sentChars += full - bare;
    else if (entry) Object.assign(entry, { status: "demoted", line: renderBareLine(entry.skill) });
  }
  return {
    entries,
    neededChars,
    sentChars,
    builtinChars: measureJoined(builtins.map(({ name, chars }) => capped(name, chars))),
  };
}

/** One file can be listed under two names. */
export function identifyEntry({ skill }: ListingEntry): string {
  return skill.path + skill.name;
}

export function renderBareLine({ name, alias }: Skill): string {
  return alias ? `- ${name} (${alias})` : `- ${name}`;
}

function buildEntry(skill: Skill, cap: number, rank: number): ListingEntry {
  const status = skill.hidden ? "hidden" : skill.nameOnly ? "name-only" : "listed";
  const cut = skill.text.length > cap;
  const text = cut ? `${skill.text.slice(0, cap - 1)}…` : skill.text;
  const line = { hidden: "", "name-only": `- ${skill.name}`, listed: `${renderBareLine(skill)}: ${text}` }[status];
  return { skill, status, line, fullLine: line, cut, rank };
}

function measureJoined(widths: number[]): number {
  return sum(widths) + Math.max(0, widths.length - 1);
}

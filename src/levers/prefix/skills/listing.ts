/** The listing that the client would send. Its budget is in terminal columns, so a Chinese character counts twice. */
import type { Builtin, Skill } from "../../../core/skills.ts";
import { sum } from "../../../lib/statistics.ts";

export type Status = "listed" | "demoted" | "name-only" | "hidden";

export interface Entry {
  skill: Skill;
  status: Status;
  /** As it is sent. Empty for a hidden skill. */
  line: string;
  /** As it would be sent with no budget. */
  fullLine: string;
  /** Its text is over the cap. */
  cut: boolean;
  rank: number;
}

export interface Rules {
  /** Infinity where there is none, and likewise the cap. */
  budget: number;
  cap: number;
  builtins: (Builtin & { demotable: boolean })[];
  rank(name: string): number;
}

export interface Listing {
  entries: Entry[];
  /** With the built-ins and the line breaks. */
  neededChars: number;
  sentChars: number;
  builtinChars: number;
}

/** An entry's widths with and without its description. */
interface Claim {
  full: number;
  bare: number;
  rank: number;
  entry?: Entry;
}

export function simulate(skills: Skill[], { budget, cap, builtins, rank }: Rules): Listing {
  const entries = skills.map((skill) => entryOf(skill, cap, rank(skill.name)));
  const own = entries
    .filter(({ status }) => status !== "hidden")
    .map((entry): Claim => {
      const full = Bun.stringWidth(entry.line);
      return {
        entry,
        full,
        bare: entry.skill.nameOnly ? full : Bun.stringWidth(bareLine(entry.skill)),
        rank: entry.rank,
      };
    });
  const capped = (name: string, size: number): number => Math.min(size, `- ${name}: `.length + cap);
  const inside = builtins.map(({ name, chars, width = chars, demotable }): Claim => {
    const full = capped(name, width);
    return { full, bare: demotable ? `- ${name}`.length : full, rank: rank(name) };
  });
  const claims = [...own, ...inside];
  const neededChars = joined(claims.map(({ full }) => full));

  let sentChars = joined(claims.map(({ bare }) => bare));
  for (const { full, bare, entry } of claims.toSorted((a, b) => b.rank - a.rank)) {
    if (full === bare) continue;
    if (sentChars + full - bare <= budget) sentChars += full - bare;
    else if (entry) Object.assign(entry, { status: "demoted", line: bareLine(entry.skill) });
  }
  return {
    entries,
    neededChars,
    sentChars,
    builtinChars: joined(builtins.map(({ name, chars }) => capped(name, chars))),
  };
}

/** One file can be listed under two names. */
export function keyOf({ skill }: Entry): string {
  return skill.path + skill.name;
}

export function bareLine({ name, alias }: Skill): string {
  return alias ? `- ${name} (${alias})` : `- ${name}`;
}

function entryOf(skill: Skill, cap: number, rank: number): Entry {
  const status = skill.hidden ? "hidden" : skill.nameOnly ? "name-only" : "listed";
  const cut = skill.text.length > cap;
  const text = cut ? `${skill.text.slice(0, cap - 1)}…` : skill.text;
  const line = { hidden: "", "name-only": `- ${skill.name}`, listed: `${bareLine(skill)}: ${text}` }[status];
  return { skill, status, line, fullLine: line, cut, rank };
}

function joined(widths: number[]): number {
  return sum(widths) + Math.max(0, widths.length - 1);
}

/** Findings about an instruction file, such as CLAUDE.md, whose whole text is paid for with every request. */
import { join } from "node:path";
import { grouped, percent } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { statPath } from "../../lib/walk.ts";
import { extractProse, findFences, joinRows } from "../../outline/markdown-parts.ts";
import { findTables, keepBulky, MOST_OF_A_KIND, POINTER_TOKENS } from "./blocks.ts";
import { type BodySection, quoteBriefly, type Remark } from "./finding.ts";

/** An instruction file with its counts. Row 0 of `lines` is line `firstLine` of the file. */
export interface InstructionSubject {
  /** The path as it is shown to the user. */
  name: string;
  lines: string[];
  firstLine: number;
  tokens: number;
  sections: BodySection[];
  /** The folder that the paths in the text start from. Undefined where a rule with `paths` would be no gain. */
  projectRoot: string | undefined;
  /** Where each line of this file and the earlier ones first occurred. The check for duplicates adds to it. */
  seen: Map<string, { name: string; line: number }>;
  estimate(text: string): number;
}

const LARGE = { tokens: 2500, lines: 200, gross: 10_000 };
const SECTION = { movable: 150, dear: 400 };
const BLOCK = { rows: 15, tokens: 250 };
const DUPLICATE_CHARS = 30;
/** About what a short skill's line in the listing takes. */
const ENTRY_TOKENS = 50;
const PROCEDURE_STEPS = 4;
const FOLDER = { mentions: 3, share: 2 / 3 };
/** Nearly every task touches one of these folders, so a rule that is limited to one would load anyway. */
const WHOLE_PROJECT = ["src", "lib", "app", "packages"];

export function checkInstructions(subject: InstructionSubject): Remark[] {
  const prose = extractProse(subject.lines.join("\n"));
  return [
    checkSize(subject),
    subject.sections.flatMap((section) => checkSection(subject, section, prose) ?? []),
    ...checkBlocks(subject, prose),
    checkDuplicates(subject, prose),
  ].flatMap((remarks) => remarks.sort((a, b) => b.saves - a.saves).slice(0, MOST_OF_A_KIND));
}

function checkSize({ tokens, lines, firstLine }: InstructionSubject): Remark[] {
  const count = lines.filter((line) => line.trim()).length;
  const over = Math.max(tokens / LARGE.tokens, count / LARGE.lines);
  if (over <= 1) return [];
  return [
    {
      code: "T1-FILE-LARGE",
      severity: tokens > LARGE.gross ? "high" : "medium",
      line: firstLine,
      message: `It has about ${grouped(tokens)} tokens in ${plural(count, "line")} of text, whatever the task.`,
      fix: `Keep what every task needs, within ${grouped(LARGE.tokens)} tokens and ${LARGE.lines} lines. An @import saves nothing: it is loaded too.`,
      saves: Math.round(tokens - tokens / over),
    },
  ];
}

/** A section gets one finding, which names the best place to move it to. */
function checkSection(subject: InstructionSubject, section: BodySection, prose: string[]): Remark | undefined {
  const { lines, firstLine, projectRoot, sections } = subject;
  const { title, line, tokens, share } = section;
  if (tokens < SECTION.movable) return undefined;
  const span = { first: line - firstLine, last: section.end_line - firstLine };
  const name = title ? quoteBriefly(title) : "The text above any heading";
  const place = { line, severity: tokens >= SECTION.dear ? "medium" : "low" } as const;
  const steps = joinRows(prose, span).match(/^ {0,3}\d+[.)] /gm)?.length ?? 0;
  if (steps >= PROCEDURE_STEPS) {
    return {
      ...place,
      code: "T1-COULD-BE-SKILL",
      message: `${name} has ${steps} numbered steps.`,
      fix: "If only some tasks follow them, make it a skill, which sends just its description until it is invoked.",
      saves: tokens - ENTRY_TOKENS,
    };
  }
  const folder = projectRoot && findMainFolder(joinRows(lines, span), projectRoot);
  if (folder) {
    return {
      ...place,
      code: "T1-COULD-BE-RULE",
      message: `${name} is mostly about ${folder}/.`,
      fix: `Move it to a rule with paths: "${folder}/**", which is sent only once such a file is touched.`,
      saves: tokens,
    };
  }
  if (tokens < SECTION.dear || sections.length < 2) return undefined;
  return {
    ...place,
    code: "T1-SECTION-DEAR",
    message: `${name} is ${percent(share)} of the file.`,
    fix: "Shorten it, or move it to a file of its own and say in one line when to read that.",
    saves: tokens - POINTER_TOKENS,
  };
}

/** The deepest folder of the project that holds most of the paths in a text. */
function findMainFolder(text: string, root: string): string | undefined {
  const paths = (text.match(/[\w.*/:@-]+/g) ?? [])
    .map((word) => word.replace(/^\.\//, "").split("/", 8))
    .filter(([top = "", next]) => next !== undefined && /^\.?\w/.test(top) && statPath(join(root, top)));
  const folders = paths.flatMap((parts) => parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/")));
  return [...Map.groupBy(folders, (folder) => folder)]
    .filter(([, { length }]) => length >= Math.max(FOLDER.mentions, FOLDER.share * paths.length))
    .map(([folder]) => folder)
    .findLast((folder) => !WHOLE_PROJECT.includes(folder) && statPath(join(root, folder))?.isDirectory());
}

function checkBlocks({ lines, firstLine, estimate }: InstructionSubject, prose: string[]): Remark[][] {
  const kinds = [
    { code: "T1-CODE-BLOCK", spans: findFences(lines), noun: "code block", unit: "line" },
    { code: "T1-BIG-TABLE", spans: findTables(prose), noun: "table", unit: "row" },
  ] as const;
  return kinds.map(({ code, spans, noun, unit }) =>
    keepBulky(spans, lines, BLOCK, estimate).map(({ first, rows, tokens }) => ({
      code,
      severity: tokens >= SECTION.dear ? "medium" : "low",
      line: firstLine + first,
      message: `A ${noun} of ${plural(rows, unit)} is pasted in.`,
      fix: "Name the file that holds it, so that the model reads it when it needs to.",
      saves: Math.max(0, tokens - POINTER_TOKENS),
    })),
  );
}

/** One finding for each file that this one repeats, itself included. */
function checkDuplicates({ name, lines, firstLine, seen, estimate }: InstructionSubject, prose: string[]): Remark[] {
  const repeats = lines.flatMap((written, row) => {
    const text = written.replace(/^\s*([-*+]|\d+[.)]) /, "").trim();
    if (text.length < DUPLICATE_CHARS || !prose[row] || /^[|#]/.test(text) || !/\p{L}/u.test(text)) return [];
    const line = firstLine + row;
    const original = seen.getOrInsert(text.toLowerCase(), { name, line });
    return original.name === name && original.line === line ? [] : [{ text, line, original }];
  });
  return [...Map.groupBy(repeats, ({ original }) => original.name).values()].flatMap((group): Remark[] => {
    const saves = estimate(group.map(({ text }) => `${text}\n`).join(""));
    return group.slice(0, 1).map(({ text, line, original }) => ({
      code: "T1-DUPLICATE",
      severity: saves >= SECTION.dear ? "medium" : "low",
      line,
      message: `${quoteBriefly(text)} is already at ${original.name}:${original.line}.${group.length > 1 ? ` In all, ${group.length} lines repeat that file.` : ""}`,
      fix: "Say it once.",
      saves,
    }));
  });
}

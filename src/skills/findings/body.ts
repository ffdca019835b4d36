/** Findings about a skill's body (T2), which is paid for at each invocation. */
import { grouped, percent } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { extractProse, findFences, joinRows } from "../../outline/markdown-parts.ts";
import { type BulkyBlock, findTables, keepBulky, MOST_OF_A_KIND, POINTER_TOKENS } from "./blocks.ts";
import { type MeasuredSkill, quoteBriefly, type Remark } from "./finding.ts";

/** Lines here count from 0 at the body's start. */
interface Body extends MeasuredSkill {
  lines: string[];
  prose: string[];
}

const LARGE = { tokens: 5000, lines: 500 };
const HOG = { share: 0.4, tokens: 500 };
const CODE = { rows: 30, tokens: 500 };
const TABLE = { rows: 15, tokens: 500 };
const REPEAT = { times: 3, chars: 15 };
const UNSTRUCTURED_TOKENS = 500;
const WASTED_CHARS = 20;

export function checkBody(subject: MeasuredSkill): Remark[] {
  const { body: text, bodyLine } = subject.entry.skill.document;
  const body = { ...subject, lines: text.split("\n"), prose: extractProse(text) };
  return [
    checkSize,
    checkLargestSection,
    checkCodeBlocks,
    checkTables,
    checkRepeats,
    checkComments,
    checkHeadings,
    checkWhitespace,
  ]
    .flatMap((rule) => [rule(body) ?? []].flat().slice(0, MOST_OF_A_KIND))
    .map((remark) => ({
      ...remark,
      line: remark.line + bodyLine,
      saves: Math.min(subject.t2, Math.max(0, remark.saves)),
    }));
}

function checkSize({ t2, lines }: Body): Remark | undefined {
  const count = lines.length - (lines.at(-1) ? 0 : 1);
  const over = Math.max(t2 / LARGE.tokens, count / LARGE.lines);
  if (over <= 1) return undefined;
  return {
    code: "T2-BODY-LARGE",
    severity: t2 > 2 * LARGE.tokens ? "high" : "medium",
    line: 0,
    message: `The body has about ${grouped(t2)} tokens in ${plural(count, "line")}, all loaded at each invocation.`,
    fix: `Keep it within ${grouped(LARGE.tokens)} tokens and ${LARGE.lines} lines: move detail to files that it points at.`,
    saves: Math.round(t2 - t2 / over),
  };
}

function checkLargestSection({ sections, entry }: Body): Remark | undefined {
  const [top] = sections.toSorted((a, b) => b.tokens - a.tokens);
  const evenShare = 1 / sections.length;
  if (!top || sections.length < 2 || top.tokens < HOG.tokens || top.share <= Math.max(HOG.share, 1.25 * evenShare))
    return undefined;
  return {
    code: "T2-SECTION-HOG",
    severity: "medium",
    line: top.line - entry.skill.document.bodyLine,
    message: `${top.title ? quoteBriefly(top.title) : "The text above the first heading"} is ${percent(top.share)} of the body.`,
    fix: "Move it to a file under references/, and say in one line when to read it.",
    saves: top.tokens - POINTER_TOKENS,
  };
}

function checkCodeBlocks({ lines, estimate }: Body): Remark[] {
  return keepBulky(findFences(lines), lines, CODE, estimate).map((block) => ({
    ...pointAtBlock(block),
    code: "T2-CODE-BLOCK",
    message: `A code block of ${plural(block.rows, "line")} is loaded at each invocation.`,
    fix: "Make it a script to run, or a file to read when it is needed.",
  }));
}

function checkTables({ lines, prose, estimate }: Body): Remark[] {
  return keepBulky(findTables(prose), lines, TABLE, estimate).map((block) => ({
    ...pointAtBlock(block),
    code: "T2-BIG-TABLE",
    message: `A table of ${plural(block.rows, "row")} is loaded at each invocation.`,
    fix: "Move it to a file under references/ that the model can search.",
  }));
}

function checkRepeats({ lines, prose, estimate }: Body): Remark[] {
  const rows = [...lines.keys()].filter(
    (row) => (prose[row] ?? "").trim().length >= REPEAT.chars && /\p{L}/u.test(lines[row] ?? ""),
  );
  return [...Map.groupBy(rows, (row) => (lines[row] ?? "").trim())]
    .filter(([, places]) => places.length >= REPEAT.times)
    .slice(0, MOST_OF_A_KIND)
    .map(([line, places]) => ({
      code: "T2-REPEAT",
      severity: "low",
      line: places[0] ?? 0,
      message: `${quoteBriefly(line)} is repeated ${places.length} times.`,
      fix: "Say it once.",
      saves: (places.length - 1) * estimate(`${line}\n`),
    }));
}

function checkComments({ lines, prose, estimate }: Body): Remark[] {
  const remarks: Remark[] = [];
  for (let first = 0; first < prose.length && remarks.length < MOST_OF_A_KIND; first++) {
    const column = prose[first]?.indexOf("<!--") ?? -1;
    if (column < 0) continue;
    let last = first;
    while (last < lines.length && !lines[last]?.includes("-->", last === first ? column : 0)) last++;
    if (last === lines.length) break;
    const text = joinRows(lines, { first, last }).slice(column);
    remarks.push({
      code: "T2-HTML-COMMENT",
      severity: "low",
      line: first,
      message: "An HTML comment is invisible when rendered, and billed in full.",
      fix: "Delete it, or keep the note in a file of its own.",
      saves: estimate(text.slice(0, text.lastIndexOf("-->") + 3)),
    });
    first = last;
  }
  return remarks;
}

function checkHeadings({ t2, sections }: Body): Remark | undefined {
  if (t2 < UNSTRUCTURED_TOKENS || sections.some(({ title }) => title)) return undefined;
  return {
    code: "T2-NO-STRUCTURE",
    severity: "low",
    line: 0,
    message: `About ${grouped(t2)} tokens stand under no heading, so no part can be found or moved out.`,
    fix: "Add headings, then move the sections that are rarely needed to files.",
    saves: 0,
  };
}

/** Spaces at line ends, padding inside lines, and more than one empty line. Code blocks are left as they are. */
function checkWhitespace({ lines, estimate }: Body): Remark | undefined {
  const tidy: (string | undefined)[] = lines.map((line, row) =>
    !line.trim() && lines[row - 1]?.trim() === "" ? undefined : line.trimEnd().replace(/(\S)[ \t]{4,}/g, "$1 "),
  );
  for (const { first, last } of findFences(lines)) for (let row = first; row <= last; row++) tidy[row] = lines[row];
  const [before, after] = [lines.join("\n"), tidy.filter((line) => line !== undefined).join("\n")];
  const dropped = tidy.filter((line) => line === undefined).length;
  if (before.length - after.length < WASTED_CHARS && dropped < WASTED_CHARS / 2) return undefined;
  return {
    code: "T2-WHITESPACE",
    severity: "low",
    line: tidy.findIndex((line, row) => line !== lines[row]),
    message: `${grouped(before.length - after.length)} characters are trailing spaces, padding or extra empty lines.`,
    fix: "Strip them.",
    saves: estimate(before) - estimate(after),
  };
}

function pointAtBlock({ first, tokens }: BulkyBlock): Pick<Remark, "severity" | "line" | "saves"> {
  return { severity: tokens >= CODE.tokens ? "medium" : "low", line: first, saves: tokens - POINTER_TOKENS };
}

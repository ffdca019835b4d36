import type { OutlineSection, OutlineSource, Structure } from "../source.ts";

export interface Heading {
  row: number;
  level: number;
  title: string;
}

const FENCE = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}|~{3,})/;
const ATX = /^ {0,3}(#{1,6})(?:\s|$)/;
const UNDERLINE = /^ {0,3}(?:=+|-+)$/;
/** Lines under which a row of dashes is a rule and not an underline: lists, quotes, tables, HTML and rules. */
const OTHER_BLOCK = /^ {0,3}(?:[-*+][ \t]|\d{1,9}[.)][ \t]|[>|<]|[-*_]{3})/;
/** Matches link targets, addresses and comments, which are hidden because they can hold a password or a token. */
const LINK_TARGET = /(?<=\])\([^)]*\)?|(?<=:\/\/)\S+|<!--.*/g;

export function readMarkdown(source: OutlineSource): Structure {
  return nestHeadings(findHeadings(source), source, (level) => "#".repeat(level));
}

export function hideAddresses(title: string): string {
  return title.slice(0, 500).replace(LINK_TARGET, "");
}

/** A section runs to the next heading of its own level or above. */
export function nestHeadings(
  headings: Heading[],
  source: OutlineSource,
  markLevel: (level: number) => string,
): Structure {
  const sections: OutlineSection[] = [];
  const open: { level: number; section: OutlineSection }[] = [];
  for (const { row, level, title: written } of headings) {
    const title = hideAddresses(written);
    for (let top = open.at(-1); top && top.level >= level; top = open.at(-1)) {
      top.section.last = row - 1;
      open.pop();
    }
    const label = `${markLevel(level)} ${title}`;
    const section = { name: title, kind: "heading", first: row, last: source.lines.length - 1, label, children: [] };
    (open.at(-1)?.section.children ?? sections).push(section);
    open.push({ level, section });
  }
  return { sections };
}

function findHeadings(source: OutlineSource): Heading[] {
  const { lines } = source;
  const headings: Heading[] = [];
  let fence: string | undefined;
  let inComment = false;
  /** The first row of the paragraph above, or "other" within a block that cannot be underlined. */
  let paragraph: number | "other" | undefined;
  for (let row = findFirstProseRow(source); row < lines.length; row++) {
    source.checkTime();
    const line = (lines[row] as string).trimEnd();
    const [opening = "", marker] = FENCE.exec(line) ?? [];
    const hashes = ATX.exec(line)?.[1];
    if (hashes || UNDERLINE.test(line)) source.countPart();
    const above = paragraph;
    paragraph = undefined;
    if (fence) {
      if (marker?.startsWith(fence) && line.trimStart() === marker) fence = undefined;
    } else if (inComment || /^ {0,3}<!--/.test(line)) {
      inComment = !line.includes("-->");
    } else if (marker && !(marker[0] === "`" && line.includes("`", opening.length))) {
      fence = marker;
    } else if (hashes) {
      const title = line.trimStart().slice(hashes.length, 500);
      headings.push({ row, level: hashes.length, title: title.replace(/[ \t]#+$/, "").trim() });
    } else if (typeof above === "number" && UNDERLINE.test(line)) {
      headings.push({ row: above, level: line.endsWith("=") ? 1 : 2, title: lines.slice(above, row).join(" ") });
    } else if (OTHER_BLOCK.test(line)) {
      paragraph = UNDERLINE.test(line) ? undefined : "other";
    } else if (line) {
      paragraph = above ?? (/^(?: {4}|\t)/.test(line) ? undefined : row);
    }
  }
  return headings.filter((heading) => heading.title);
}

/** Skips front matter, or the rest of the code block that a window starts in. */
function findFirstProseRow({ lines, firstLine }: OutlineSource): number {
  if (firstLine === 1) {
    const marker = lines[0]?.trimEnd();
    if (marker !== "---" && marker !== "+++") return 0;
    return lines.findIndex((line, row) => row > 0 && [marker, "..."].includes(line.trimEnd())) + 1;
  }
  // Only an opening fence names a language, so an odd number of fences before it means that the first one closed.
  const fences = lines.flatMap((line, row) => (FENCE.test(line) ? [row] : []));
  const named = fences.findIndex((row) => /\w/.test((lines[row] as string).replace(FENCE, "")));
  const first = fences[0];
  if (first === undefined) return 0;
  const closes = named >= 0 ? named % 2 === 1 : lines[first - 1]?.trim() && !lines[first + 1]?.trim();
  return closes ? first + 1 : 0;
}

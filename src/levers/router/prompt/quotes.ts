/** Tells what the user says from what they only show: code, quotations and pasted output. One pass, in linear time. */
import { forEachPiece, TextBuilder } from "./pieces.ts";
import { isWordCharacter } from "./words.ts";

const CLOSERS: Record<string, string> = { '"': '"', "“": "”", "„": "“", "«": "»", "`": "`", "'": "'", "‘": "’" };
const SHOWN_STARTS = '>,$ ,{,//,[0,[1,[2,[ERR,[WARN,[INFO,Traceback ,File ",Error:,error:,ERROR,WARN,INFO,FAIL'.split(
  ",",
);
/** Stands in for a quotation, so that the sentence around it stays whole. */
const QUOTATION = " quotation ";

/** Returns the prompt without its code, quotations and pasted output. */
export function extractOwnText(prompt: string): string {
  return withoutQuotations(withoutBlocks(prompt));
}

function withoutBlocks(prompt: string): string {
  const own = new TextBuilder();
  let closer = "";
  forEachPiece(prompt, "\n", (line) => {
    const text = line.trim();
    if (closer) {
      if (closer[0] === "<" ? text.includes(closer) : text.startsWith(closer)) closer = "";
      return;
    }
    closer = findCloser(text);
    own.add(closer || isShown(line, text) ? "\n" : `${line}\n`);
  });
  return own.text();
}

/** What ends the fence or the tag that this line opens, if it opens one. */
function findCloser(text: string): string {
  if (text.startsWith("```") || text.startsWith("~~~")) {
    const fence = text.slice(0, findRunEnd(text, 0));
    return text.includes(fence, fence.length) ? "" : fence;
  }
  const tag = text[0] === "<" && text.endsWith(">") && !text.includes("/") && text.slice(1, -1).split(" ")[0];
  return tag && ["code", "pre", "log", "quote", "output", "pasted"].some((name) => tag.includes(name))
    ? `</${tag}`
    : "";
}

function isShown(line: string, text: string): boolean {
  const isIndented = (line.startsWith("    ") || line[0] === "\t") && !text.startsWith("- ") && !text.startsWith("* ");
  const isTimed = Number(text.slice(0, 2)) >= 0 && (text[2] === ":" || (text[4] === "-" && text[7] === "-"));
  const isTagged = text[0] === "<" && text.endsWith(">");
  if (isIndented || isTimed || isTagged) return true;
  for (const start of SHOWN_STARTS) if (start[0] === text[0] && text.startsWith(start)) return true;
  return false;
}

function withoutQuotations(text: string): string {
  /**
   * The marks that are known to have no closer. Remembering them keeps the time linear for a prompt that is full of
   * them.
   */
  const unclosed = new Set<string>();
  const own = new TextBuilder();
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    // In ASCII, only `"`, `'` and the backtick open a quotation. This test keeps a long prompt quick.
    if (code < 0x80 && code !== 34 && code !== 39 && code !== 96) continue;
    const mark = text[at] as string;
    const closer = CLOSERS[mark];
    if (!closer || unclosed.has(mark) || (mark !== "`" && isWordCharacter(text.charCodeAt(at - 1)))) continue;
    const start = findRunEnd(text, at);
    if (start - at === 2 && mark !== "`") {
      at++;
      continue;
    }
    const run = closer.repeat(Math.min(start - at, 3));
    let end = text.indexOf(run, start);
    // An apostrophe, as in "don't", closes nothing.
    while (end >= 0 && "'’".includes(closer) && isWordCharacter(text.charCodeAt(end + 1)))
      end = text.indexOf(run, end + 1);
    if (end < 0) {
      unclosed.add(mark);
      continue;
    }
    const inside = text.slice(start, end);
    // A lone `Sol/high` is part of the sentence around it.
    own.add(text.slice(copied, at) + (inside.includes("/") && !inside.includes(" ") ? inside : QUOTATION));
    copied = end + run.length;
    at = copied - 1;
  }
  return own.text() + text.slice(copied);
}

function findRunEnd(text: string, start: number): number {
  let end = start;
  while (text[end] === text[start]) end++;
  return end;
}

/** Cuts a long prompt down to its two ends and the passages in which a floor or a control could stand. */
import { CONTROL_CUES } from "./controls.ts";
import { FLOOR_CUES, UNSPACED_CUES } from "./floors.ts";
import { TYPO_KEYS } from "./typos.ts";

const END_CHARACTERS = 2000;
/** No rule looks further than this many characters from its cue. */
const REACH = 120;
/** Up to this length a prompt is read whole, which is quicker than compiling the search for cues. */
const MAX_WHOLE_CHARACTERS = 12_000;

let cues: RegExp | undefined;

export function makeExcerpt(text: string): string {
  if (text.length <= MAX_WHOLE_CHARACTERS) return text;
  const start = findEdge(text, END_CHARACTERS, 1);
  const end = findEdge(text, text.length - END_CHARACTERS, -1);
  // The lines of a log differ mostly in their numbers, and one of each kind is enough.
  const passages = new Map<string, string>();
  const keep = (passage: string): unknown => passages.set(passage.replace(/\d{4,}|\b\d\d?\b/g, ""), passage);
  let [from, to] = [0, start];
  cues ??= compileCues();
  for (const { index, 0: cue } of text.matchAll(cues)) {
    const before = findEdge(text, index, -1);
    if (before > to) {
      keep(text.slice(from, to));
      from = before;
    }
    to = Math.max(to, findEdge(text, index + cue.length, 1));
  }
  keep(text.slice(from, to));
  return [...passages.values(), text.slice(end)].join("\n");
}

/** Goes from `at` to the edge of its line or, on a long line, to the first space that is out of a cue's reach. */
function findEdge(text: string, at: number, step: 1 | -1): number {
  const ahead = step < 0 ? -1 : 0;
  let edge = at;
  for (let gone = 0; gone < 2 * REACH; gone++, edge += step) {
    const code = text.charCodeAt(edge + ahead);
    if (Number.isNaN(code) || code === 10 || (code === 32 && gone >= REACH)) break;
  }
  return edge;
}

function compileCues(): RegExp {
  const phrases = `${FLOOR_CUES},${CONTROL_CUES}`.replaceAll("| ", "").split(",");
  // A single typo affects at most two neighbouring letters.
  const slips = TYPO_KEYS.flatMap((key) =>
    [...key.slice(1)].map((_, at) => [...key.slice(0, at + 1), "\\w{0,3}", ...key.slice(at + 3), "\\b"]),
  );
  const startsInAscii = (phrase: string): boolean => /^\w/.test(phrase);
  const spaced = joinPatterns([...phrases.filter(startsInAscii).map(toPatternPieces), ...slips]);
  const others = [...phrases.filter((phrase) => !startsInAscii(phrase)), ...UNSPACED_CUES.split(",")];
  return new RegExp(`\\b${spaced}|(?=[^\\0-\\x7f])${joinPatterns(others.map(toPatternPieces))}`, "gi");
}

/** One piece of a regular expression for each letter of the phrase. */
function toPatternPieces(phrase: string): string[] {
  const pieces = [...phrase.replace("*", "")].map((letter, at) => {
    if (letter === " " || letter === "-") return "[\\W_]{1,9}";
    return letter === "t" && phrase[at - 1] === "n" ? "['’]?t" : letter;
  });
  return /\w$/.test(phrase) ? [...pieces, "\\b"] : pieces;
}

/** Joins patterns so that those with the same start share it, which the search then tries only once. */
function joinPatterns(patterns: string[][]): string {
  if (patterns.some((pattern) => pattern.length === 0)) return "";
  if (patterns.length === 1) return patterns.flat().join("");
  const branches = [...Map.groupBy(patterns, ([first]) => first)].map(
    ([first, group]) => first + joinPatterns(group.map((pattern) => pattern.slice(1))),
  );
  return branches.length === 1 ? branches.join("") : `(?:${branches.join("|")})`;
}

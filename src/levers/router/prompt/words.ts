/**
 * Text as lower-case words between single spaces, with "|" for the end of a clause, so that a phrase is found with
 * `includes`. Regular expressions would read better, but compiling them takes longer than the hook may.
 */
import { forEachPiece, TextBuilder } from "./pieces.ts";

/** Phrases with commas between them. A final `*` matches any ending. */
export type Phrases = string;

const BREAKS = "\n.!?;,:()…。，！？；";
const JOINERS = ".-_/";
const NEGATIONS = "not,no,never,dont,doesnt,didnt,shouldnt,wont,cant,cannot,without,avoid,stop,nicht,pas,sans,sin";
const CLAUSE_REACH = 80;

const needles = new Map<Phrases, string[]>();

/**
 * Normalises a text to words. It keeps `gpt-6.2-sol`, `sol/high`, `src/app.ts` and `/login` as one word each, and turns
 * `apiKey` into `api_key`. A word that is called as a function, or stands alone in backticks, gets a final `_`.
 */
export function toWords(text: string): string {
  const words = new TextBuilder();
  words.add("| ");
  let start = 0;
  let joined = "";
  for (let at = 0; at <= text.length; at++) {
    const code = text.charCodeAt(at);
    if (isWordCharacter(code)) {
      const before = text.charCodeAt(at - 1);
      if (code < 65 || code > 90 || !(before >= 97 && before <= 122)) continue;
      joined += `${text.slice(start, at)}_`;
      start = at;
      continue;
    }
    const mark = text[at] ?? "\n";
    const word = joined + text.slice(start, at);
    const isInside = word !== "" && isWordCharacter(text.charCodeAt(at + 1));
    if (isInside && JOINERS.includes(mark)) continue;
    start = at + 1;
    joined = isInside && "'’".includes(mark) ? word : "";
    const opener = text[at - word.length - 1];
    const isCode = mark === "`" ? opener === "`" : mark === "(" && text[at + 1] === ")";
    if (word && !joined) words.add(`${opener === "/" ? "/" : ""}${word}${mark === "/" ? "/" : isCode ? "_" : ""} `);
    if (BREAKS.includes(mark)) words.add("| ");
    else if (mark === "/" && !word && !isWordCharacter(text.charCodeAt(at + 1))) words.add("/ ");
  }
  return words.text().toLowerCase();
}

/** A sentence ends with its line, or with a stop that a space follows. */
export function splitSentences(text: string): string[] {
  let marked = text;
  for (const stop of ".?!") marked = marked.replaceAll(`${stop} `, `${stop}\n`);
  return marked
    .replaceAll("。", "\n")
    .split("\n")
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** Letters of any script, and digits. */
export function isWordCharacter(code: number): boolean {
  if (code < 0x80) return (code >= 48 && code <= 57) || (code >= 65 && code <= 90) || (code >= 97 && code <= 122);
  return code >= 0xc0 && !(code >= 0x2000 && code <= 0x303f) && !(code >= 0xd800 && code <= 0xff20);
}

export function has(words: string, phrases: Phrases): boolean {
  for (const needle of toNeedles(phrases)) if (words.includes(needle)) return true;
  return false;
}

/** Whether a text has one of the phrases, in a writing system that puts no spaces between words. */
export function hasUnspaced(words: string, phrases: Phrases): boolean {
  for (const phrase of phrases.split(",")) if (words.includes(phrase)) return true;
  return false;
}

/** Whether a phrase stands somewhere with none of `denials` before it in its clause. */
export function affirms(words: string, phrases: Phrases, denials: Phrases = NEGATIONS): boolean {
  return listClausesAfter(words, phrases, denials) !== "";
}

/** The rest of each clause in which a phrase is affirmed, as words. */
export function listClausesAfter(words: string, phrases: Phrases, denials: Phrases = NEGATIONS): string {
  const rests = new TextBuilder();
  for (const needle of toNeedles(phrases)) {
    for (let at = words.indexOf(needle); at >= 0; at = words.indexOf(needle, at + 1)) {
      const before = words.slice(at > CLAUSE_REACH ? at - CLAUSE_REACH : 0, at + 1);
      if (denials && has(before.slice(before.lastIndexOf("|") + 1), denials)) continue;
      const end = at + needle.length - 1;
      rests.add(`${words.slice(end, end + CLAUSE_REACH).split("|")[0]} |`);
    }
  }
  return rests.text();
}

/** What follows the first of the phrases that a clause starts with; undefined if it starts with none. */
export function findTextAfter(clause: string, phrases: Phrases): string | undefined {
  for (const needle of toNeedles(phrases)) if (clause.startsWith(needle)) return clause.slice(needle.length - 1);
  return undefined;
}

export function isOneOf(word: string | undefined, list: Phrases): boolean {
  return toNeedles(list).includes(` ${word} `);
}

/** Each clause, with a space at both ends. "and", "but" and "then" also end one. */
export function splitClauses(words: string): string[] {
  const marked = words.replaceAll(" and ", " | ").replaceAll(" but ", " | ").replaceAll(" then ", " | ");
  const clauses: string[] = [];
  forEachPiece(marked, "|", (clause) => clause.length > 2 && clauses.push(clause));
  return clauses;
}

function toNeedles(phrases: Phrases): string[] {
  const found = needles.get(phrases) ?? ` ${phrases} `.replaceAll(",", " , ").replaceAll("* ", "").split(",");
  needles.set(phrases, found);
  return found;
}

/** Recognises an error message when it is pasted a second time, without keeping its text. */
import { toWords } from "./words.ts";

const MARKS = ["error", "exception", "panic", "fatal", "failed"];
const END_CHARACTERS = 3000;
const MESSAGE_WORDS = 12;
const LEAST_WORDS = 3;
const MAX_ERRORS = 4;

/** Hashes the last error messages to 16 bits each, which is enough to compare a few, and too little to recover one. */
export function hashErrors(text: string): number[] {
  if (!text.includes(":")) return [];
  const isLong = text.length > 2 * END_CHARACTERS;
  const ends = isLong ? `${text.slice(0, END_CHARACTERS)}\n${text.slice(-END_CHARACTERS)}` : text;
  const hashes = new Set<number>();
  for (const line of ends.toLowerCase().split("\n").reverse()) {
    const mark = MARKS.find((one) => line.includes(one));
    const message = mark ? line.slice(line.indexOf(mark)) : "";
    if (!message.slice(0, 20).includes(":")) continue;
    // Times, ports and line numbers change from one run to the next.
    const words = toWords(message.slice(0, 200))
      .split(" ")
      .filter((word) => word >= "a" && word !== "|");
    if (words.length >= LEAST_WORDS) hashes.add(Bun.hash.crc32(words.slice(0, MESSAGE_WORDS).join(" ")) & 0xffff);
    if (hashes.size === MAX_ERRORS) break;
  }
  return [...hashes];
}

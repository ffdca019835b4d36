import { forEachPiece, TextBuilder } from "./pieces.ts";

/** The words on which a route turns, where they are long enough for a slip to be told from another word. */
const KEYS =
  "password,passwords,credential,credentials,authentication,authenticate,authorization,payment,payments,production," +
  "database,secrets,encryption,delete,failing,crashing,happening,getting,orchestration,architecture,analyze," +
  "investigate,refactor,migrate,implement";

/** Respells each word that is one slip of the finger away from a key. */
export function respell(words: string): string {
  const keys = KEYS.split(",");
  const spelt = new TextBuilder();
  forEachPiece(words, " ", (word) => spelt.add(`${word.length < 6 ? word : nearest(word, keys)} `));
  return spelt.text().slice(0, -1);
}

function nearest(word: string, keys: string[]): string {
  for (const key of keys) if (key[0] === word[0] && isOneSlip(word, key)) return key;
  return word;
}

/** A letter left out, added or replaced, or two swapped. */
function isOneSlip(word: string, key: string): boolean {
  let at = 0;
  while (at < key.length && word[at] === key[at]) at++;
  const matches = (typed: number, meant: number): boolean => word.slice(at + typed) === key.slice(at + meant);
  return (
    matches(0, 1) ||
    matches(1, 0) ||
    matches(1, 1) ||
    (word[at] === key[at + 1] && word[at + 1] === key[at] && matches(2, 2))
  );
}

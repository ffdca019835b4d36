/** The words that decide a route, and that are long enough for a typo to be told from another word. */
export const TYPO_KEYS = (
  "password,passwords,credential,credentials,authentication,authenticate,authorization,payment,payments,production," +
  "database,secrets,encryption,delete,failing,crashing,happening,getting,orchestration,architecture,analyze," +
  "investigate,refactor,migrate,implement"
).split(",");

/** Returns the key that a word is one typo away from, or else the word itself. */
export function respell(word: string): string {
  if (word.length < 6) return word;
  for (const key of TYPO_KEYS) if (key[0] === word[0] && isOneSlip(word, key)) return key;
  return word;
}

/** Whether a word differs from a key by one letter left out, added or replaced, or by two letters swapped. */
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

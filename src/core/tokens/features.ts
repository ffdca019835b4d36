/**
 * The features that token counts are fitted on. A tokenizer splits mostly where one kind of character meets another,
 * so a text is described by how often each kind of byte follows each other kind.
 */

const VOWEL = 0;
const CONSONANT = 1;
const CAPITAL = 2;
const DIGIT = 3;
const SPACE = 4;
const NEWLINE = 5;
const TAB = 6;
const MARK = 7;
const KINDS = 8;

/** The features after those for pairs: a repeated punctuation mark, and then four kinds of byte outside ASCII. */
const REPEATED_MARK = KINDS * KINDS;
const NON_ASCII = REPEATED_MARK + 1;
export const FEATURES = NON_ASCII + 4;

/** The feature of the byte at `index`, in a text that has one character for each byte. */
export function findFeatureAt(bytes: string, index: number): number {
  return classifyPair(index > 0 ? bytes.charCodeAt(index - 1) : 10, bytes.charCodeAt(index));
}

export function classifyPair(before: number, code: number): number {
  if (code > 127) return NON_ASCII + classifyNonAscii(code);
  const kind = classifyByte(code);
  return kind === MARK && code === before ? REPEATED_MARK : classifyByte(before) * KINDS + kind;
}

function classifyByte(code: number): number {
  if (code >= 97 && code <= 122) {
    return code === 97 || code === 101 || code === 105 || code === 111 || code === 117 ? VOWEL : CONSONANT;
  }
  if (code >= 65 && code <= 90) return CAPITAL;
  if (code > 32) return code >= 48 && code <= 57 ? DIGIT : MARK;
  return code === 32 ? SPACE : code === 9 ? TAB : NEWLINE;
}

/**
 * Classifies a byte as a continuation, or as the first of an alphabet's letter, an East Asian character or a symbol.
 */
function classifyNonAscii(code: number): number {
  if (code < 0xc0 || code > 0xff) return 0;
  if (code <= 0xe1) return 1;
  return code >= 0xe3 && code <= 0xed ? 2 : 3;
}

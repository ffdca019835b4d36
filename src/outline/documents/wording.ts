/** Separates what a program says from the values that it puts in. Only what is known to be wording is kept. */

const QUOTED = /(?<![\p{L}\d])(?:"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|`[^`]*[`']?|[‘“][^’”]*[’”]?)|\{.*/gu;
const PUNCTUATED = /^([([<]*)(.*?)([)\]>.,:;!?]*)$/s;
const WORDING = [
  // A word in lower case, capitalised or in camel case, and an abbreviation.
  /^(?:\p{L}\p{Ll}{0,15}(?:\p{Lu}\p{Ll}{2,15}){0,5}(?:n't|'s)?|[A-Z]{2,5})$/u,
  /^(?:FAIL(?:ED|URE)|CRITICAL|SEVERE|WARNING|OOMKilled|non-zero|E(?:CONN|ADDR|TIME|NO|ACC|RES|LIFE)[A-Z]{1,9})$/,
  /^(?:[A-Za-z_]\w*[.$])*[A-Za-z]*(?:Error|Exception|Exit|Interrupt)$/,
  // A status, a compiler's code and a build tool's prefix.
  /^(?:\d{1,3}|(?:TS|CS|MSB|LNK|[CEF])\d{4}|(?:error|g?make)\[E?\d{1,4}|##\[error|[-*=!<>|✕✖✗×●…]{1,3})$/,
  // A place in a source file, and a test's name.
  /^(?:[\w./\\-]*\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|cs|cc?|cpp|h|hpp|rb|php|sh|tf|swift|mk)|Makefile|Dockerfile)(?:[:(,]\d+|::\w+)*$/,
];
/** What follows such a word is a value, even where it reads like an ordinary word. */
const CREDENTIAL =
  /pass(?:w|phrase|code|\W*$)|pwd|secret|token|key\W*$|bearer|basic|auth(?:orization)?\W*$|credential|cookie|\b(?:pin|otp|cvv)\b|^--?[a-z]/i;
const LINKING = /^(?:is|was|of|for|to|[:=]|=>)$/i;

/** A message with `…` in place of each quotation, address, assigned value, long number and unusual word. */
export function keepWording(message: string): string {
  let hidesNext = false;
  const words = message.replace(QUOTED, "…").replace("##[error]", "##[error] ").trim().split(/\s+/);
  const kept = words.map((word) => {
    if (hidesNext && LINKING.test(word)) return word;
    const [, opening, core = "", closing] = PUNCTUATED.exec(word) ?? [];
    const key = /^[A-Za-z_]{1,24}=(?=[^=])/.exec(core)?.[0] ?? "";
    const isKept = !hidesNext && (!core || WORDING.some((pattern) => pattern.test(core)));
    hidesNext = word === "=" || (!key && CREDENTIAL.test(word) && !/[./]\w|Error|Exception/.test(word));
    const status = /^(?:status|code|exit_code)=\d{1,3}$/.test(core);
    return isKept || status ? word : `${opening}${key}…${closing}`;
  });
  return kept.join(" ").replace(/…(?: …)+/g, "…");
}

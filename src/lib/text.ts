/** Control characters, the Unicode line separators, and the marks that reorder text. */
const HIDDEN = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** Makes control characters visible, so that a user's text cannot forge a log line or drive a terminal. */
export function printable(text: string): string {
  if (isPlainAscii(text)) return text;
  return text.replace(HIDDEN, (one) => (one < " " ? JSON.stringify(one).slice(1, -1) : escapeCode(one.charCodeAt(0))));
}

/** JSON for anyone to read: `JSON.stringify`, with every invisible character escaped as well. It parses the same. */
export function toJson(data: unknown, indent = 0, replacer?: (key: string, value: unknown) => unknown): string {
  return JSON.stringify(data, replacer, indent).replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}\p{DI}]/gu, (hidden) =>
    hidden.replace(/./gs, (unit) => escapeCode(unit.charCodeAt(0))),
  );
}

/** One character for each byte of the text's UTF-8, as the hook reads files. */
export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function shellQuote(word: string): string {
  return /^[\w./:@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function sha256(text: string): string {
  return Bun.SHA256.hash(text, "hex");
}

/** Makes a short hash, which stands in for an id or a path that must not be stored. */
export function shortHash(text: string): string {
  return Bun.hash.wyhash(text).toString(16).padStart(16, "0");
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Returns a path under `root` relative to it, and any other path as it is. */
export function relativeTo(root: string, path: string): string {
  const isUnder = path.startsWith(`${root}/`) || (root[1] === ":" && path.startsWith(`${root}\\`));
  return isUnder ? path.slice(root.length + 1) : path;
}

/** The line ending that a file already uses. */
export function lineEnding(text: string): "\r\n" | "\n" {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** Fills `{{name}}` places in a template. */
export function fill(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (place, name: string) => values[name] ?? place);
}

/** Tests with a loop, which costs a hook call less than the first regular expression that a process runs. */
function isPlainAscii(text: string): boolean {
  let at = 0;
  while (text.charCodeAt(at) >= 0x20 && text.charCodeAt(at) < 0x7f) at++;
  return at === text.length;
}

function escapeCode(code: number): string {
  return `\\u${code.toString(16).padStart(4, "0")}`;
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let index = text.indexOf("\n"); index >= 0; index = text.indexOf("\n", index + 1)) count++;
  return count;
}

/** The words of a command line that give these values to the flags of the same names. */
export function spellFlags(values: Record<string, unknown>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => [`--${flag}`, `${value}`]);
}

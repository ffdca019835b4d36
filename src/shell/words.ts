/** Word expansion. A word becomes patterns, in which a backslash marks what was quoted, and then fields. */
import type { Word, WordPart } from "unbash";
import { escapeGlob, expandGlob } from "./glob.ts";
import type { Shell } from "./shell.ts";

/** The fields that the words expand to; undefined if any depends on something unknown. */
export function expandWords(words: readonly Word[], shell: Shell): string[] | undefined {
  const fields: string[] = [];
  for (const word of words) {
    if (isPlain(word)) {
      fields.push(word.value);
      continue;
    }
    const patterns = expandPatterns(word, shell);
    if (!patterns) return undefined;
    for (const pattern of patterns) {
      const matches = expandGlob(pattern, shell);
      if (!matches) return undefined;
      fields.push(...matches);
    }
  }
  return fields;
}

/** The value in `name=word`, where the shell expands neither braces nor globs. */
export function expandValue(word: Word, shell: Shell): string | undefined {
  const plain = (word.parts ?? []).every(({ type }) => type !== "Glob" && type !== "BraceExpansion");
  return plain ? expandWords([word], shell)?.join("") : undefined;
}

function isPlain({ text, parts }: Word): boolean {
  return parts ? parts.length === 1 && parts[0]?.type === "SingleQuoted" : !text.startsWith("~");
}

function expandPatterns(word: Word, shell: Shell): string[] | undefined {
  let patterns = word.parts ? [""] : [escapeGlob(word.value)];
  for (const part of word.parts ?? []) {
    const choices = expandPart(part, shell, false);
    if (!choices) return undefined;
    shell.run.budget.spend(patterns.length * choices.length, patterns.length * choices.join("").length);
    patterns = patterns.flatMap((start) => choices.map((choice) => start + choice));
  }
  if (!word.text.startsWith("~")) return patterns;
  const home = /^~(\/|$)/.test(word.text) ? shell.variables.get("HOME") : undefined;
  return home === undefined ? undefined : patterns.map((pattern) => escapeGlob(home) + pattern.slice(1));
}

function expandPart(part: WordPart, shell: Shell, quoted: boolean): string[] | undefined {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [escapeGlob(part.value)];
    case "DoubleQuoted": {
      const inner = part.parts.map((child) => expandPart(child, shell, true)?.[0]);
      return inner.includes(undefined) ? undefined : [inner.join("")];
    }
    case "SimpleExpansion":
    case "ParameterExpansion": {
      const name = part.text.match(/^\$\{?(\w+)\}?$/)?.[1] ?? "";
      const value = name === "PWD" ? shell.cwd : shell.variables.get(name);
      const splits = !quoted && /^$|[\s*?[]/.test(value ?? "");
      return value === undefined || splits ? undefined : [escapeGlob(value)];
    }
    case "Glob":
      return /["'$`\\]|\[[:=.]/.test(part.text) ? undefined : [part.text];
    case "BraceExpansion":
      return expandBraces(part.text.slice(1, -1), shell);
    default:
      return undefined;
  }
}

function expandBraces(inner: string, shell: Shell): string[] | undefined {
  const [, from, to] = inner.match(/^(0|[1-9]\d*)\.\.([1-9]\d*)$/) ?? [];
  const count = Number(to) - Number(from) + 1;
  if (count > 0) {
    shell.run.budget.spend(count);
    return Array.from({ length: count }, (_, index) => `${Number(from) + index}`);
  }
  return inner.includes(",") && !/["'$`\\{}[\]~(]/.test(inner) ? inner.split(",") : undefined;
}

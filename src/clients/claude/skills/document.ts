/** Frontmatter as Claude Code reads it: as YAML, then with awkward values quoted, and failing that not at all. */

import { attempt } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { countNewlines } from "../../../lib/text.ts";
import { asFields } from "../../../lib/values.ts";
import type { SkillDocument } from "../../../skills/capability.ts";

/** The client skips a skill whose file is larger than this. */
const MAX_BYTES = 1_000_000;
const OPENING = /^---\s*\n/;
const PAIR = /^([a-zA-Z_-]+):\s+(.+)$/;
const AWKWARD = /[{}[\]*&#!|>%@`]|: /;

/** Throws for a file that is missing, too large or unreadable. */
export function readDocument(path: string): SkillDocument {
  const text = readText(path, MAX_BYTES);
  if (text === undefined) throw new Error("it is missing, or a link that leads nowhere");
  return parseDocument(text);
}

export function parseDocument(raw: string): SkillDocument {
  const text = raw.replaceAll("\r\n", "\n");
  const start = OPENING.exec(text)?.[0].length;
  // Three dashes end the frontmatter wherever they stand, even inside a value.
  const end = start === undefined ? -1 : text.indexOf("---", start);
  if (end < 0) return { fields: {}, frontmatter: undefined, lost: false, body: text, bodyLine: 1 };

  const yaml = text.slice(start, end);
  const parsed = attempt(() => [Bun.YAML.parse(yaml)]) ?? attempt(() => [Bun.YAML.parse(mendFrontmatter(yaml))]);
  const body = text.slice(end + 3).trimStart();
  return {
    fields: asFields(parsed?.[0]),
    frontmatter: { text: yaml, line: countNewlines(text.slice(0, start)) + 1 },
    lost: !parsed,
    body,
    bodyLine: countNewlines(text.slice(0, text.length - body.length)) + 1,
  };
}

/** Whether `paths` holds a skill or rule back until a matching file is touched. */
export function isConditional({ fields: { paths } }: SkillDocument): boolean {
  return [paths]
    .flat()
    .flatMap((item) => (typeof item === "string" ? item.split(",") : []))
    .some((pattern) => !["", "**"].includes(pattern.trim().replace(/\/\*\*$/, "")));
}

export function isOn(value: unknown): boolean {
  return typeof value !== "object" && /^(true|yes|on|1)$/i.test(`${value}`.trim());
}

function mendFrontmatter(yaml: string): string {
  const lines = yaml.split("\n").map((line) => {
    const [, key, value = ""] = PAIR.exec(line) ?? [];
    const isList = value.startsWith("[") && Array.isArray(attempt(() => Bun.YAML.parse(value)));
    if (!AWKWARD.test(value) || isList || /^(".*"|'.*')$/.test(value)) return line;
    return `${key}: "${value.replace(/["\\]/g, "\\$&")}"`;
  });
  return lines.join("\n").replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
}

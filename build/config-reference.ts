/** Rewrites the lists of keys in docs/config.md, and the schema for editors, from the schema in the source. */
import { join } from "node:path";
import type { RepositoryRight, ValueSchema } from "../src/config/convert.ts";
import { CONFIG_FILE } from "../src/core/project.ts";
import { composeSchema } from "../src/project/schema.ts";

const ConfigSchema = await composeSchema();

type Described = ValueSchema & { description?: string };

interface Key {
  name: string;
  rule: Described;
}

export const PAGE = join(import.meta.dir, "..", "docs", "config.md");
export const EDITOR_SCHEMA = join(import.meta.dir, "..", "docs", "config.schema.json");

/** A key with a default may be left out, and a key that is not known is flagged. */
export function editorSchema(): unknown {
  const loosen = (_key: string, rule: ValueSchema): unknown => {
    if (rule?.type !== "object" || !rule.properties) return rule;
    const required = rule.required?.filter(
      (key) => rule.properties?.[key]?.type !== "object" && rule.properties?.[key]?.default === undefined,
    );
    return { ...rule, required: required?.length ? required : undefined, additionalProperties: false };
  };
  const head = { $schema: "http://json-schema.org/draft-07/schema#", title: CONFIG_FILE };
  return JSON.parse(JSON.stringify({ ...head, ...ConfigSchema }, loosen));
}

export function withCurrentKeys(page: string): string {
  const keys = listKeys(ConfigSchema as unknown as Described, []);
  const nameKeys = (right: RepositoryRight): string =>
    formatCodeList(keys.filter(({ rule }) => rule["x-repository"] === right).map(({ name }) => name));
  return page
    .replace(/(\| Key \|.*\n.*\n)(\|.*\n)*/, (_table, head) => head + keys.map(formatRow).join(""))
    .replace(/(?<=^- It may set: ).*/m, `${nameKeys("any")}.`)
    .replace(/(?<=^- It may only lower or switch off: ).*/m, `${nameKeys("lower")}.`);
}

/** A mapping with no description of its own is listed key by key. */
function listKeys(rule: Described, path: string[]): Key[] {
  if (rule.description) return [{ name: path.join("."), rule }];
  return Object.entries(rule.properties ?? {}).flatMap(([key, member]) => listKeys(member, [...path, key]));
}

function formatRow({ name, rule }: Key): string {
  const members = Object.entries(rule.properties ?? {});
  const memberDefaults = members.flatMap(([key, { default: value }]) => (value ? [`${key}: ${value}`] : []));
  const defaults = formatCodeList([rule.default ?? memberDefaults].flat());
  const choices = rule.enum ? ` (${formatCodeList(rule.enum)})` : "";
  return `| \`${name}\` | ${defaults} | ${rule.description}${choices} |\n`;
}

function formatCodeList(values: unknown[]): string {
  return values.map((value) => `\`${value}\``).join(", ");
}

if (import.meta.main) {
  await Bun.write(PAGE, withCurrentKeys(await Bun.file(PAGE).text()));
  await Bun.write(EDITOR_SCHEMA, `${JSON.stringify(editorSchema(), null, 2)}\n`);
}

/** Rewrites the table of keys in docs/config.md, and the schema for editors, from the schema in the source. */
import { join } from "node:path";
import type { ValueSchema } from "../src/config/convert.ts";
import { allowedValues } from "../src/config/convert.ts";
import { CONFIG_FILE } from "../src/core/project.ts";
import { composeSchema } from "../src/project/schema.ts";

const ConfigSchema = await composeSchema();

type Described = ValueSchema & { description?: string };

const RIGHTS = { any: "yes", lower: "only lower", none: "no" };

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
  const rows = rowsOf(ConfigSchema as unknown as Described, []);
  return page.replace(/(\| Key \|.*\n.*\n)(\|.*\n)*/, (_table, head) => head + rows.join(""));
}

/** A mapping with no description of its own is listed key by key. */
function rowsOf(rule: Described, path: string[]): string[] {
  const members = Object.entries(rule.properties ?? {});
  if (!rule.description) return members.flatMap(([key, member]) => rowsOf(member, [...path, key]));
  const defaults = [rule, ...members.map(([, member]) => member)].flatMap((one) => one.default ?? []);
  const shown = defaults.map((value) => `\`${value}\``).join(", ") || "unset";
  return [
    `| \`${path.join(".")}\` | ${shown} | ${allowedValues(rule)} | ${RIGHTS[rule["x-repository"] ?? "none"]} | ${rule.description} |\n`,
  ];
}

if (import.meta.main) {
  await Bun.write(PAGE, withCurrentKeys(await Bun.file(PAGE).text()));
  await Bun.write(EDITOR_SCHEMA, `${JSON.stringify(editorSchema(), null, 2)}\n`);
}

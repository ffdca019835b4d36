/** Rewrites the table of keys in docs/config.md from the schema. */
import { join } from "node:path";
import { allowedValues } from "../src/config/convert.ts";
import type { Rule } from "../src/config/rules.ts";
import { ConfigSchema } from "../src/config/schema.ts";

type Described = Rule & { description?: string };

export const PAGE = join(import.meta.dir, "..", "docs", "config.md");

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
  return [`| \`${path.join(".")}\` | ${shown} | ${allowedValues(rule)} | ${rule.description} |\n`];
}

if (import.meta.main) await Bun.write(PAGE, withCurrentKeys(await Bun.file(PAGE).text()));

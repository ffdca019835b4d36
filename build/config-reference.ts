/** Rewrites the table of keys in docs/config.md from the schema. */
import { join } from "node:path";
import { allowedValues } from "../src/config/convert.ts";
import { configRules } from "../src/config/rules.ts";
import { type Config, ConfigSchema } from "../src/config/schema.ts";

export const PAGE = join(import.meta.dir, "..", "docs", "config.md");

export function withCurrentKeys(page: string): string {
  const rows = Object.entries(configRules()).map(([key, rule]) => {
    const defaults = [rule.default ?? []].flat().map((value) => `\`${value}\``);
    const { description } = ConfigSchema.properties[key as keyof Config];
    return `| \`${key}\` | ${defaults.join(", ") || "unset"} | ${allowedValues(rule)} | ${description} |\n`;
  });
  return page.replace(/(\| Key \|.*\n.*\n)(\|.*\n)*/, (_table, head) => head + rows.join(""));
}

if (import.meta.main) await Bun.write(PAGE, withCurrentKeys(await Bun.file(PAGE).text()));

/** The one source of the config's types, defaults, validation and reference page. */
import { type TObject, Type } from "@sinclair/typebox";
import { CLIENTS } from "../clients/table.ts";
import { convert } from "../config/convert.ts";
import type { KeySchemas } from "../config/parse.ts";
import { CLOSING_KEYS, OPENING_KEYS, workerModelKeys } from "../core/config.ts";
import { LEVERS } from "../levers/table.ts";

export async function composeSchema(): Promise<TObject> {
  const leverKeys = await Promise.all(LEVERS.map(({ load }) => load.config?.(CLIENTS)));
  return Type.Object(
    Object.assign({}, OPENING_KEYS.properties, workerModelKeys(CLIENTS), ...leverKeys, CLOSING_KEYS.properties),
  );
}

/** The schema as plain data. The hook calls this as a macro, so TypeBox runs at build time and not on every call. */
export async function configRules(): Promise<KeySchemas> {
  const { properties } = await composeSchema();
  const rules: KeySchemas = JSON.parse(
    JSON.stringify(properties, (key, value) => (key === "description" ? undefined : value)),
  );
  for (const rule of Object.values(rules)) if (rule.properties) rule.default = convert(rule, {});
  return rules;
}

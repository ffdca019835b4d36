import { convert } from "./convert.ts";
import { ConfigSchema } from "./schema.ts";

/** The part of JSON Schema that the config uses. */
export interface Rule {
  type: "integer" | "number" | "boolean" | "string" | "array" | "object";
  default?: unknown;
  minimum?: number;
  maximum?: number;
  enum?: string[];
  maxLength?: number;
  /** Only an identifier has one. */
  pattern?: string;
  items?: Rule;
  /** A shorter list stands for the default. */
  minItems?: number;
  properties?: Record<string, Rule>;
  required?: string[];
  /** For a mapping with keys of the user's choice: the one rule for all of its values. */
  patternProperties?: Record<string, Rule>;
}

/** The schema as plain data. The hook calls this as a macro, so TypeBox runs at build time and not on every call. */
export function configRules(): Record<string, Rule> {
  const rules: Record<string, Rule> = JSON.parse(
    JSON.stringify(ConfigSchema.properties, (key, value) => (key === "description" ? undefined : value)),
  );
  for (const rule of Object.values(rules)) if (rule.properties) rule.default = convert(rule, {});
  return rules;
}

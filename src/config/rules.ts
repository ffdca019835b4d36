import { ConfigSchema } from "./schema.ts";

/** The part of JSON Schema that the config uses. */
export interface Rule {
  type: "integer" | "boolean" | "string" | "array";
  default?: unknown;
  minimum?: number;
  maximum?: number;
  enum?: string[];
  maxLength?: number;
  items?: Rule;
  /** A shorter list stands for the default. */
  minItems?: number;
}

/** The schema as plain data. The hook calls this as a macro, so TypeBox runs at build time and not on every call. */
export function configRules(): Record<string, Rule> {
  return JSON.parse(
    JSON.stringify(ConfigSchema.properties, (key, value) => (key === "description" ? undefined : value)),
  );
}

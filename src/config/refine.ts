/** Lays a repository's value over the user's, as far as the key's rule lets an untrusted repository. */
import { asFields } from "../lib/values.ts";
import type { RepositoryRight, ValueSchema } from "./convert.ts";

export interface Overlay {
  user: unknown;
  /** The repository's valid value, with defaults filled in. */
  value: unknown;
  /** The value as the file has it, without defaults, which shows the inner keys that the repository really sets. */
  written: unknown;
}

/** `granted` overrides the rule's own right, as a mapping's right does for the keys inside it. */
export function refineValue(rule: ValueSchema, { user, value, written }: Overlay, granted?: RepositoryRight): unknown {
  const right = granted ?? rule["x-repository"];
  if (rule.properties) {
    const refined = { ...asFields(user) };
    for (const [spelling, inner] of Object.entries(asFields(written))) {
      const key = spelling.toLowerCase();
      const innerRule = rule.properties[key];
      if (!innerRule || inner === null) continue;
      const overlay = { user: refined[key], value: asFields(value)[key], written: inner };
      refined[key] = refineValue(innerRule, overlay, right);
    }
    return refined;
  }
  if (right === "any") return rule.patternProperties ? { ...asFields(user), ...asFields(value) } : value;
  return right === "lower" && rankValue(rule, value) < rankValue(rule, user) ? value : user;
}

/** False ranks below true, and a choice below those that are listed after it. */
function rankValue(rule: ValueSchema, value: unknown): number {
  return rule.enum ? rule.enum.indexOf(`${value}`) : Number(value);
}

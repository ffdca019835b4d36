/**
 * Every process that a conversation starts, including a second Claude Code, inherits the variables that the mod has
 * set. The mod lists them in one more variable, so that they can be told from the user's own. The mod bundles this
 * file.
 */
import { attempt } from "../../lib/errors.ts";
import { asFields, asText, dig, type Env } from "../../lib/values.ts";

export const OWN_VARIABLES = "TOKEN_OPTIMIZER_VARIABLES";

/** Builds the marker variable's value, from the values that were set and those that they replaced. */
export function describeOwnVariables(values: Env, former: Env): string {
  return JSON.stringify(
    Object.fromEntries(Object.keys(former).map((name) => [name, { ours: values[name], former: former[name] }])),
  );
}

export function parseOwnVariables(text: string | undefined): { name: string; ours?: string; former?: string }[] {
  return Object.entries(asFields(attempt(() => JSON.parse(text ?? "{}")))).map(([name, entry]) => ({
    name,
    ours: asText(dig(entry, "ours")),
    former: asText(dig(entry, "former")),
  }));
}

/** Returns the environment without the mod's variables. A variable that has changed since the mod set it is kept. */
export function dropOwnVariables(env: Env): Env {
  const own = parseOwnVariables(env[OWN_VARIABLES]).filter(({ name, ours }) => env[name] === ours);
  return own.length > 0 ? { ...env, ...Object.fromEntries(own.map(({ name, former }) => [name, former])) } : env;
}

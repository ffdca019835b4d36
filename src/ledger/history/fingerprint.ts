/** Fingerprints that tell whether a stored result is still valid. */
import { statSync } from "node:fs";
import { attempt } from "../../lib/errors.ts";
import type { Env } from "../../lib/values.ts";

/** A shell changes these between two commands. */
const SHELL_VARIABLES = ["_", "PWD", "OLDPWD", "SHLVL"];

export function listLastingVariables(env: Env): [string, string | undefined][] {
  return Object.entries(env).filter(([name]) => !SHELL_VARIABLES.includes(name));
}

/** Returns a text that changes whenever the file is changed, created or deleted. */
export function stampFile(path: string): string {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return `${path} ${stats?.size} ${stats?.ctimeMs}`;
}

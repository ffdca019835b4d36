import { join, resolve } from "node:path";
import type { Env } from "./values.ts";

/** Importing node:os would add 3 MB to every call of the hook, so it is loaded only where HOME is not set. */
export function homeOf(env: Env): string {
  return resolve(env.HOME || process.getBuiltinModule("node:os").homedir());
}

/** A client's own folder: where its variable says, else in the user's home. */
export function clientHome(variable: string, folder: string): (env: Env) => string {
  return (env) => resolve(env[variable] || join(homeOf(env), folder));
}

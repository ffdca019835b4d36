import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Env } from "./values.ts";

export function homeOf(env: Env): string {
  return resolve(env.HOME || homedir());
}

/** A client's own folder: where its variable says, else in the user's home. */
export function clientHome(variable: string, folder: string): (env: Env) => string {
  return (env) => resolve(env[variable] || join(homeOf(env), folder));
}

/**
 * The opaque ids in an export. They are derived and never stored, so they survive the loss of the history or data
 * folder.
 */
import { statSync } from "node:fs";
import { hostname } from "node:os";
import { attempt } from "../../lib/errors.ts";
import { homeOf } from "../../lib/home.ts";
import type { Env } from "../../lib/values.ts";

const GIT_MILLISECONDS = 5000;

/**
 * Derives an id from the host and the home folder, so a copied home gets its own. The host's domain is left out, since
 * it changes with the network.
 */
export function identifyMachine(env: Env): string {
  return makeId("machine", describeHome(env));
}

export function identifyPerson(email: string): string {
  return makeId("person", email.trim().toLowerCase());
}

/** Reads the user's e-mail address from git's global config, which is the same on all of their machines. */
export function findUserEmail(env: Env): string | undefined {
  const command = ["git", "config", "--global", "--includes", "user.email"];
  const found = attempt(() => Bun.spawnSync(command, { cwd: homeOf(env), env, timeout: GIT_MILLISECONDS }));
  return found?.stdout.toString().trim() || undefined;
}

export function identifyProject(root: string, env: Env): string {
  return makeId("project", describeHome(env), root);
}

function describeHome(env: Env): unknown[] {
  const home = homeOf(env);
  return [hostname().split(".")[0], home, statSync(home, { throwIfNoEntry: false })?.ino];
}

function makeId(...facts: unknown[]): string {
  return Bun.CryptoHasher.hash("sha256", JSON.stringify(facts), "hex").slice(0, 16);
}

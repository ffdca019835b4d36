/** The versions of OpenCode that share its settings. 1.x and 2.x spell and honour settings differently. */

import type { Need } from "../../core/desired.ts";
import type { Env } from "../../lib/values.ts";
import { findClient, readVersion } from "../shared/detect.ts";
import { requireVersion, type VersionSource } from "../shared/versions.ts";
import { opencode } from "./client.ts";
import { listRuns } from "./logs.ts";

/** OpenCode 1.x or 2.x. */
export type MajorVersion = 1 | 2;

const versions: VersionSource = {
  client: opencode,
  listRuns: (env) => listRuns(env).map((run) => ({ ...run, program: opencode.name })),
};
const majors = new WeakMap<Env, MajorVersion>();

/** Finds the major version of the program on PATH, or else of the latest conversation. */
export function findMajorVersion(env: Env): MajorVersion {
  return majors.getOrInsertComputed(env, () => {
    const path = findClient(opencode, env);
    const installed = path && readVersion(opencode, path, env);
    return parseMajorVersion(installed || listRuns(env).sort((a, b) => b.time - a.time)[0]?.version);
  });
}

/** An unknown version, such as a preview's 0.0.0, is taken to be 2.x. */
export function parseMajorVersion(version: string | undefined): MajorVersion {
  return version?.startsWith("1.") ? 1 : 2;
}

/** Each `range` starts at the oldest release on npm in which the setting was seen to work. */
export function requireRange(range: string, env: Env): Need {
  return requireVersion(versions, range, env);
}

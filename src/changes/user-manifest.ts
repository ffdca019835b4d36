/** Recognises a file of the user-wide install by its content, for the hook, which cannot afford to load the planners. */
import { join } from "node:path";
import { userRecordsFolder } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { MAX_SETTINGS_BYTES } from "../lib/settings-files.ts";
import type { Env } from "../lib/values.ts";
import { MANIFEST_NAME, parseManifest } from "./manifest.ts";
import { hashOf } from "./ownership.ts";

/** Whether each file is as setup wrote it at that very path. No repository can write the manifest that says so. */
export function areOwnUserFiles(paths: string[], env: Env): boolean {
  const read = (path: string): string => attempt(() => readText(path, MAX_SETTINGS_BYTES)) ?? "";
  const hashes = new Map(parseManifest(read(join(userRecordsFolder(env), MANIFEST_NAME))));
  return paths.every((path) => hashes.get(path) === hashOf(read(path)));
}

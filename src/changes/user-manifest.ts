/** Recognises a file of the user-wide install by its content, for the hook, which cannot afford to load the planners. */
import { join } from "node:path";
import { RECORD_NAME, userRecordsFolder } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { readText } from "../lib/files.ts";
import { shortenHome } from "../lib/home.ts";
import { MAX_SETTINGS_BYTES, readSettings } from "../lib/settings-files.ts";
import { asFields, asList, type Env } from "../lib/values.ts";
import { MANIFEST_NAME, parseManifest } from "../store/manifest.ts";
import { hashText } from "./ownership.ts";

/**
 * Whether each file is as setup wrote it at that very path. Only the user's record counts, as no repository can write
 * it.
 */
export function areOwnUserFiles(paths: string[], env: Env): boolean {
  const read = (path: string): string => attempt(() => readText(path, MAX_SETTINGS_BYTES)) ?? "";
  const folder = userRecordsFolder(env);
  const files = [
    ...asList(readSettings(folder, RECORD_NAME).files).map(asFields),
    ...parseManifest(read(join(folder, MANIFEST_NAME))),
  ];
  return paths.every((path) => {
    const [names, actual]: [unknown[], string] = [[path, shortenHome(path, env)], hashText(read(path))];
    return files.some(({ name, hash }) => names.includes(name) && hash === actual);
  });
}

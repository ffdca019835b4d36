/** pi's settings: the user's, and a project's on top of them. */
import { join } from "node:path";
import type { ClientSetting } from "../../core/desired.ts";
import { readSettings } from "../../lib/settings-files.ts";
import type { Env, Fields } from "../../lib/values.ts";
import { requireVersion, type VersionSource } from "../shared/versions.ts";
import { pi } from "./client.ts";
import { piHome } from "./home.ts";

export interface PiSettingsFile {
  path: string;
  values: Fields;
  isUsers: boolean;
}

/** pi's logs name no version, so only the program on PATH is known. */
const VERSIONS: VersionSource = { client: pi, ignoresUnknownKeys: true, listRuns: () => [] };

export function findUserSettings(env: Env): string {
  return join(piHome(env), "settings.json");
}

export function readUserSettings(env: Env): Fields {
  return readSettings("/", findUserSettings(env));
}

/**
 * Lists the settings files, highest precedence first. pi reads a project's only in the folder where it starts, and only
 * once the user trusts it, which is assumed.
 */
export function listSettingsFiles(cwd: string | undefined, env: Env): PiSettingsFile[] {
  const paths = [...(cwd ? [join(cwd, ".pi", "settings.json")] : []), findUserSettings(env)];
  return paths.map((path, index) => ({ path, values: readSettings("/", path), isUsers: index === paths.length - 1 }));
}

/** A value in the user's settings, which pi heeds from the version `since` on. */
export function declareSetting(path: string[], value: unknown, since: string, env: Env): ClientSetting {
  return { file: findUserSettings(env), path, value, needs: [requireVersion(VERSIONS, `>=${since}`, env)] };
}

/** Where apps that run Claude Code keep its transcripts: Xcode, and Cowork in the desktop app. */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, matchInFolder, type SkipFolder } from "../../../lib/folders.ts";
import { homeOf } from "../../../lib/home.ts";
import { baseFolder } from "../../../lib/user-folders.ts";
import type { Env } from "../../../lib/values.ts";
import { findXcodeHome } from "../../shared/xcode.ts";

const COWORK_FOLDER = "local-agent-mode-sessions";
/** The desktop app's folders. The second is used when the app is set up for a provider other than Anthropic. */
const DESKTOP_APPS = ["Claude", "Claude-3p"];
/** A task's folder is under its organisation's, its account's and at most one more. */
const MOST_TASK_LEVELS = 4;

/** Lists the folders of every operating system, so that a home folder can be read from another system, as from WSL. */
export function listAppFolders(env: Env): string[] {
  const home = homeOf(env);
  const local = env.LOCALAPPDATA || join(home, "AppData/Local");
  // Windows redirects a packaged app's writes into its package's folder.
  const packages = matchInFolder(join(local, "Packages"), "*Claude_*", false).flatMap((name) =>
    ["Roaming", "Local"].map((kind) => join(local, "Packages", name, "LocalCache", kind)),
  );
  const bases = new Set([
    join(home, "Library/Application Support"),
    baseFolder("config", env, "linux"),
    env.APPDATA || join(home, "AppData/Roaming"),
    local,
    ...packages,
  ]);
  const cowork = [...bases].flatMap((base) => DESKTOP_APPS.map((app) => join(base, app, COWORK_FOLDER)));
  return [findXcodeHome("ClaudeAgentConfig", env), ...cowork];
}

/** The client's home folders in a folder of logs. Cowork gives each task its own, beside the user's files. */
export function listHomes(folder: string, skip: SkipFolder): string[] {
  return basename(folder) === COWORK_FOLDER ? listTaskHomes(folder, MOST_TASK_LEVELS, skip) : [folder];
}

function listTaskHomes(folder: string, levels: number, skip: SkipFolder): string[] {
  const home = join(folder, ".claude");
  if (existsSync(join(home, "projects"))) return [home];
  const inside = levels > 0 ? listFolder(folder, skip).filter((entry) => entry.isDirectory()) : [];
  return inside.flatMap(({ name }) => listTaskHomes(join(folder, name), levels - 1, skip));
}

/** The `copilot` on PATH is a launcher. It runs the newest release in its cache, which can be newer than itself. */
import { basename, dirname, join } from "node:path";
import type { CachedRelease } from "../../core/driver.ts";
import { homeOf } from "../../lib/home.ts";
import { filesIn } from "../../lib/settings-files.ts";
import type { Env } from "../../lib/values.ts";

export function findCachedRelease(launcher: string, env: Env): CachedRelease | undefined {
  if (env.COPILOT_AUTO_UPDATE?.toLowerCase() === "false") return undefined;
  const home = homeOf(env);
  const systemCaches: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library/Caches"),
    win32: env.LOCALAPPDATA,
  };
  const caches = [
    env.COPILOT_PKG_CACHE_HOME,
    env.COPILOT_CACHE_HOME,
    ...[systemCaches[process.platform], env.XDG_CACHE_HOME || join(home, ".cache")].map(
      (folder) => folder && join(folder, "copilot"),
    ),
    env.COPILOT_HOME,
    join(home, ".copilot"),
  ];
  const platforms = ["universal", `${process.platform}-${process.arch}`];
  const [newest] = caches
    .flatMap((cache) => (cache ? platforms.map((platform) => join(cache, "pkg", platform)) : []))
    .flatMap((folder) => filesIn(home, folder, "*/index.js").map(dirname))
    .filter((folder) => /^\d+\.\d+\.\d+/.test(basename(folder)) && Bun.semver.order(basename(folder), launcher) > 0)
    .sort((a, b) => Bun.semver.order(basename(b), basename(a)));
  return newest ? { version: basename(newest), env: { COPILOT_CLI_DIST_DIR: newest } } : undefined;
}

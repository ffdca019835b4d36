import { join, resolve } from "node:path";
import type { HookSearch } from "../../core/hooks.ts";
import { findMainWorktree } from "../../lib/git.ts";
import { findHookFlag, findHookInFiles, findHookInPlugin, listDefinitionFiles } from "../shared/other-hooks.ts";
import { MANAGED_FOLDER } from "./managed.ts";
import { findOwnModFiles } from "./plugin.ts";
import { CLAUDE_SETTINGS, listSettingsFiles } from "./precedence.ts";
import { listEnabledPlugins } from "./skills/plugins.ts";
import { loadSettings } from "./skills/settings.ts";

export function findOtherHook(search: HookSearch): string | undefined {
  const { root, cwd, env } = search;
  if (/^sdk-(ts|py)/.test(env.CLAUDE_CODE_ENTRYPOINT ?? "")) return "the program that runs the Agent SDK";
  const launched = env.CLAUDE_PROJECT_DIR ?? root;
  const settings = loadSettings(launched, env);
  const projects = [...new Set([root, launched, cwd, findMainWorktree(root) ?? root])];
  const folders = [...projects, MANAGED_FOLDER].map((folder) => join(folder, ".claude"));
  const files = [
    ...projects.flatMap((folder) => CLAUDE_SETTINGS.map((name) => (folder === root ? name : resolve(folder, name)))),
    ...listSettingsFiles(undefined, env).map(({ path }) => path),
    ...[...folders, settings.home].flatMap(listDefinitionFiles),
  ];
  return (
    findHookInFiles(search, files) ??
    listEnabledPlugins(settings, [])
      .map(({ folder, entry }) => findHookInPlugin(search, folder, entry, findOwnModFiles(folder, env)))
      .find(Boolean) ??
    findHookFlag(/^--(settings|managed-settings|plugin-dir|plugin-url|agents)(?==|$)/)
  );
}

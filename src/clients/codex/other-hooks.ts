import { dirname, join, relative } from "node:path";
import type { HookSearch } from "../../core/hooks.ts";
import { isAtOrUnder } from "../../lib/files.ts";
import { findMainWorktree } from "../../lib/git.ts";
import { filesIn } from "../../lib/settings-files.ts";
import { dig } from "../../lib/values.ts";
import { findHookFlag, findHookInFiles, findHookInPlugin } from "../shared/other-hooks.ts";
import { readCodexConfig } from "./config.ts";
import { codexHome } from "./home.ts";

export function findOtherHook(search: HookSearch): string | undefined {
  const { root, cwd, env } = search;
  const home = codexHome(env);
  const projects = new Set([root, findMainWorktree(root) ?? root]);
  // A call's own folder can lie outside the session's, in which the hook runs.
  for (let folder of [cwd, process.cwd()]) {
    for (; folder !== root && isAtOrUnder(root, folder); folder = dirname(folder)) projects.add(folder);
  }
  const folders = [...[...projects].map((folder) => join(relative(root, folder), ".codex")), home, "/etc/codex"];
  const files = folders.flatMap((folder) => [`${folder}/hooks.json`, ...filesIn(root, folder, "*.toml")]);
  const config = readCodexConfig(env);
  const plugins = filesIn(root, join(home, "plugins/cache"), "*/*/*").filter((folder) => {
    const [market, name] = folder.split(/[/\\]/).slice(-3);
    return dig(config, "plugins", `${name}@${market}`, "enabled") !== false;
  });
  return (
    findHookInFiles(search, files) ??
    plugins.map((folder) => findHookInPlugin(search, folder)).find(Boolean) ??
    findHookFlag(/(?<=^|^-c|^--config=)hooks(?=[.=])/)
  );
}

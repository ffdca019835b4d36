import { join, resolve } from "node:path";
import type { HookSearch } from "../../core/hooks.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import { asFields, asList, asText, dig, type Fields } from "../../lib/values.ts";
import { walkFiles } from "../../lib/walk.ts";
import { findHookFlag, findHookInFiles, findHookInPlugin } from "../shared/other-hooks.ts";
import { copilotHome } from "./home.ts";
import { copilotAgents, copilotSettings } from "./setup.ts";

const POLICY_FOLDER = "/etc/github-copilot";
const CATALOGUE_FOLDERS = [".", ".plugin", ".github/plugin", ".claude-plugin"];

export function findOtherHook(search: HookSearch): string | undefined {
  const { root, env } = search;
  const home = copilotHome(env);
  const files = [
    ...copilotSettings.listHookSources(root, env).flatMap(({ path, dead }) => (dead ? [] : path)),
    // The list above leaves out what lies behind a linked folder.
    ...[...walkFiles(join(root, ".github/hooks"))].filter((file) => file.endsWith(".json")),
    ...filesIn(root, POLICY_FOLDER, "**/*.json"),
  ];
  const agents = copilotAgents.listFolders(env).flatMap((folder) => filesIn(root, folder, "*.md"));
  const settings = files.map((file) => readSettings(root, file));
  const plugins = [...filesIn(root, join(home, "installed-plugins"), "*/*"), ...listLocalPlugins(root, settings)];
  // An extension is a program that registers its hooks while it runs.
  const extensions = [".github", home].flatMap((folder) => filesIn(root, `${folder}/extensions`, "*/extension.*"));
  return (
    findHookInFiles(search, [...files, ...agents]) ??
    plugins.map((folder) => findHookInPlugin(search, folder)).find(Boolean) ??
    extensions[0] ??
    findHookFlag(/^--plugin-dir(?==|$)/)
  );
}

/** The enabled plugins of marketplaces that are local folders. The client loads these where they are. */
function listLocalPlugins(root: string, settings: Fields[]): string[] {
  const isEnabled = (id: string): boolean => settings.some((one) => dig(one, "enabledPlugins", id));
  const markets = settings.flatMap((one) => Object.entries(asFields(one.extraKnownMarketplaces)));
  return markets.flatMap(([market, definition]) => {
    const path = asText(dig(definition, "source", "path"));
    if (!path) return [];
    return CATALOGUE_FOLDERS.flatMap((holder) => {
      const catalogue = readSettings(resolve(root, path), `${holder}/marketplace.json`);
      const base = asText(dig(catalogue, "metadata", "pluginRoot")) ?? ".";
      return asList(catalogue.plugins)
        .filter((row) => isEnabled(`${dig(row, "name")}@${market}`))
        .map((row) => resolve(root, path, base, asText(dig(row, "source")) ?? "."));
    });
  });
}

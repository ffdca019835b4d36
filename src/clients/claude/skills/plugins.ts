/** The enabled plugins, and the skills and commands that each brings. */

import { basename, join, resolve } from "node:path";
import { isAtOrUnder } from "../../../lib/files.ts";
import { findCheckout } from "../../../lib/git.ts";
import { findByFolder } from "../../../lib/paths.ts";
import { readSettings } from "../../../lib/settings-files.ts";
import { asFields, asList, asText, dig, type Fields } from "../../../lib/values.ts";
import { byName, listNamesIn, realPath, statPath } from "../../../lib/walk.ts";
import type { Skill, Skipped } from "../../../skills/capability.ts";
import { readSkill, type SkillCandidate } from "./entry.ts";
import { findCommandFiles, findSkillFolders, MANIFEST } from "./folders.ts";
import { type ListingSettings, mergeSetting, readVariable } from "./settings.ts";

export interface Plugin {
  name: string;
  folder: string;
  manifest: Fields;
  /** The plugin's row in its marketplace. */
  entry: Fields;
  /** The repository that enabled the plugin, and so chose its paths. */
  namedBy?: string;
}

export function listEnabledPlugins(settings: ListingSettings, skipped: Skipped[]): Plugin[] {
  const { cwd, home } = settings;
  const store = readVariable(settings, "CLAUDE_CODE_PLUGIN_CACHE_DIR")?.value ?? join(home, "plugins");
  const installed = asFields(readSettings(store, "installed_plugins.json").plugins);
  const known = readSettings(store, "known_marketplaces.json");
  const markets = { ...mergeSetting(settings, "extraKnownMarketplaces"), ...known };
  const switches = mergeSetting(settings, "enabledPlugins");

  const checkout = findCheckout(cwd);
  const ownerOf = (place: string): string | undefined =>
    isAtOrUnder(checkout, place) && !isAtOrUnder(home, place) ? checkout : undefined;

  const fromMarkets = Object.keys(switches).flatMap((id): Plugin[] => {
    const [name = id, marketName = ""] = id.split("@");
    if (!switches[id] || !marketName || marketName === "builtin" || marketName === "skills-dir") return [];
    const market = asFields(markets[marketName]);
    const location = resolve(
      cwd,
      asText(market.installLocation ?? dig(market, "source", "path")) ?? join(store, marketName),
    );
    const catalog = readSettings(location, location.endsWith(".json") ? location : ".claude-plugin/marketplace.json");
    const entry = asFields(asList(catalog.plugins).find((row) => dig(row, "name") === name));
    const inPlace = dig(market, "source", "source") === "directory" && asText(entry.source);
    const folder = inPlace ? resolve(location, inPlace) : findInstallPath(installed[id], cwd);
    const namedBy =
      ownerOf(location) ?? (isSetByProject(settings, marketName) && !known[marketName] ? checkout : undefined);
    if (entry.name && folder && statPath(folder)) return [{ ...readPlugin(folder, name, entry), namedBy }];
    const why = entry.name ? "it is not installed for this folder" : "no known marketplace lists it";
    skipped.push({ path: folder ?? store, why: `the plugin ${id} is enabled, but ${why}` });
    return [];
  });
  const trusted = dig(findByFolder(settings.state.projects, cwd), "hasTrustDialogAccepted") === true;
  const amongSkills = [join(home, "skills"), ...(trusted ? [join(cwd, ".claude/skills")] : [])]
    .flatMap((holder) => listNamesIn(holder).map((name) => join(holder, name)))
    .filter((folder) => statPath(join(folder, MANIFEST)))
    .map((folder) => ({ ...readPlugin(folder, basename(folder), {}), namedBy: ownerOf(folder) }))
    .filter(({ name }) => switches[`${name}@skills-dir`] !== false);
  return [...fromMarkets, ...amongSkills];
}

/** Reads the plugins' entries in the client's order: every plugin's commands, and then every plugin's skills. */
export function readPluginSkills(plugins: Plugin[], skipped: Skipped[]): Skill[] {
  const read = (plugin: Plugin, candidates: SkillCandidate[]): Skill[] =>
    candidates.flatMap((candidate) => {
      const skill = readSkill(candidate, skipped);
      if (!skill) return [];
      const leaf = skill.folder === plugin.folder ? (skill.alias ?? plugin.name) : skill.name;
      const name = `${plugin.name}:${skill.kind === "skill" ? leaf.replace(/[^\w-]/g, "-") : leaf}`;
      const prefix = skill.alias?.startsWith(`${plugin.name}:`) ? "" : `${plugin.name}:`;
      return [{ ...skill, name, namedBy: plugin.namedBy, alias: skill.alias && prefix + skill.alias }];
    });
  return [
    ...plugins.flatMap((plugin) => read(plugin, findPluginCommands(plugin))),
    ...plugins.flatMap((plugin) => read(plugin, findPluginSkills(plugin, skipped))),
  ];
}

/** The paths that a plugin names for one kind of part, or else the usual folder. */
export function listPluginParts(plugin: Plugin, key: "commands" | "agents"): string[] {
  const named = listDeclaredPaths(plugin, key);
  return named.length > 0 ? named : [join(plugin.folder, key)];
}

function isSetByProject({ cwd }: ListingSettings, market: string): boolean {
  return [cwd, findCheckout(cwd)].some((folder) =>
    dig(readSettings(folder, ".claude/settings.json"), "extraKnownMarketplaces", market),
  );
}

function readPlugin(folder: string, name: string, entry: Fields): Plugin {
  const manifest = readSettings(folder, MANIFEST);
  return { name: asText(manifest.name) ?? name, folder: resolve(folder), manifest, entry };
}

function findInstallPath(installs: unknown, cwd: string): string | undefined {
  const fitting = [installs].flat().find((install) => {
    const project = asText(dig(install, "projectPath"));
    return !project || isAtOrUnder(realPath(project), cwd);
  });
  return asText(dig(fitting, "installPath"));
}

function listDeclaredPaths({ folder, manifest, entry }: Plugin, key: string): string[] {
  return [manifest[key], entry[key]]
    .flat()
    .flatMap((path) => (typeof path === "string" ? [resolve(folder, path)] : []))
    .filter((path) => isAtOrUnder(folder, path));
}

function findPluginCommands(plugin: Plugin): SkillCandidate[] {
  const table = Object.entries(asFields(plugin.manifest.commands ?? plugin.entry.commands));
  if (table.length > 0) {
    return table.flatMap(([name, row]): SkillCandidate[] => {
      const path = resolve(plugin.folder, asText(dig(row, "source")) ?? MANIFEST);
      const stated = { content: asText(dig(row, "content")), description: asText(dig(row, "description")) };
      return isAtOrUnder(plugin.folder, path) ? [{ name, kind: "command", source: "plugin", path, stated }] : [];
    });
  }
  return listPluginParts(plugin, "commands").flatMap((path): SkillCandidate[] =>
    path.endsWith(".md")
      ? [{ name: basename(path, ".md"), kind: "command", source: "plugin", path }]
      : findCommandFiles(path, "plugin").sort((a, b) => byName(a.name, b.name)),
  );
}

/**
 * Finds a plugin's skills. Folders that it names add to `skills/`, unless several plugins share their marketplace's
 * root.
 */
function findPluginSkills(plugin: Plugin, skipped: Skipped[]): SkillCandidate[] {
  const named = listDeclaredPaths(plugin, "skills");
  const usual = join(plugin.folder, "skills");
  const shared = named.length > 0 && /^\.\/?$/.test(`${plugin.entry.source}`);
  const folders = named.length === 0 && !statPath(usual) ? [plugin.folder] : shared ? named : [usual, ...named];
  return [...new Set(folders)].flatMap((folder): SkillCandidate[] => {
    const path = join(folder, "SKILL.md");
    if (statPath(path)) return [{ name: basename(folder), kind: "skill", source: "plugin", path }];
    return folder === plugin.folder && named.length === 0 ? [] : findSkillFolders(folder, "plugin", skipped);
  });
}

/** What can be taken out of Claude Code's prefix, and the settings that make it larger. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Bloat, PrefixControls, PrefixCut, PrefixText } from "../../levers/prefix/capability.ts";
import { memoized } from "../../lib/memoize.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, asList, dig, type Env } from "../../lib/values.ts";
import { READER } from "../shared/agent-files.ts";
import { claudeHome } from "./home.ts";
import { planListingTrial } from "./listing-trial.ts";
import { INSTRUCTIONS_NOTE } from "./listings.ts";
import { hasPolicyPlugin, listManagedLayers, MANAGED_FOLDER } from "./managed.ts";
import {
  findSetting,
  findUserSettings,
  findVariable,
  readClaudeState,
  readSettingsChain,
  type SettingsChain,
} from "./precedence.ts";
import { findRemovals } from "./removals.ts";
import { BUILTINS, selectBuiltins } from "./skills/builtins.ts";
import { listSkillRoots } from "./skills/discover.ts";
import { isOn } from "./skills/document.ts";
import { findCommandFiles, findSkillFolders } from "./skills/folders.ts";
import { findSkillOverride, type ListingSettings } from "./skills/settings.ts";

/** The tools that everyday work can do without, with the length of each one's definition. */
const DEFERRABLE = {
  Workflow: 5745,
  ScheduleWakeup: 4668,
  AskUserQuestion: 4246,
  ReportFindings: 2510,
  ListAgents: 1963,
};
const LOADER = "ToolSearch";
const SEARCH_VARIABLE = "ENABLE_TOOL_SEARCH";
/** The size of the tools that the client defers by itself, which is added if deferral is off. MCP tools are extra. */
const UNDEFERRED_CHARACTERS = 29_000;
/** The Workflow tool's definition grows by the guide to writing workflows once that skill is hidden. */
const WORKFLOW_GUIDE = { skill: "workflow-authoring", characters: 18_000 };
/** The agents whose descriptions are never shortened: the client's own and ours. */
const KEPT_AGENTS = [
  "claude",
  "claude-code-guide",
  "Explore",
  "fork",
  "general-purpose",
  "Plan",
  "statusline-setup",
  READER,
];
/** The line that stands for a server's tools, without the server's name. */
const TOOLS_LINE_CHARACTERS = 45;

export const claudePrefix: PrefixControls = {
  version: "2.1.358",
  kinds: [
    "deferred_tools",
    "name_only_skills",
    "name_only_plugin_skills",
    "name_only_agents",
    "deferred_servers",
    "undone_bloat",
  ],
  listCuts(env) {
    const settings = loadUserSettings(env);
    return [...listToolCuts(settings), ...listSkillCuts(settings)];
  },
  listOwnSkills(folders, env) {
    const listNames = memoized((root: string) => [
      ...findSkillFolders(join(root, "skills"), "user", []),
      ...findCommandFiles(join(root, "commands"), "user"),
    ]);
    const names = [claudeHome(env), ...folders].flatMap((cwd) => {
      const settings = { ...readSettingsChain(cwd, env), cwd, home: claudeHome(env), state: {} };
      // What an administrator provides is not the user's to trim.
      return listSkillRoots(settings)
        .flatMap(({ folder, source }) => (source === "managed" ? [] : listNames(folder)))
        .flatMap(({ name }) => (findSkillOverride(settings, name) ? [] : name));
    });
    return [...new Set(names)];
  },
  listBloat(env) {
    const settings = loadUserSettings(env);
    const effect = `hides the ${WORKFLOW_GUIDE.skill} skill, so the Workflow tool carries that guide in every request. Unless you use workflows, set disableWorkflows to true beside it, or defer that tool`;
    const source = hasTool(settings, "Workflow") ? findHiddenGuide(settings) : undefined;
    return [...listSearchSwitches(settings), ...(source ? [{ source, effect, ...WORKFLOW_GUIDE }] : [])];
  },
  bloatVariables: { tool_search: { [SEARCH_VARIABLE]: "false" } },
  listSettings({ name_only_skills: skills, undone_bloat: undone }, env) {
    const file = findUserSettings(env);
    const overridden = Object.keys(asFields(readSettings(claudeHome(env), file).skillOverrides));
    const search = undone.includes("tool_search") ? "true" : undefined;
    return [
      ...[...new Set([...skills, ...overridden])].map((name) => ({
        file,
        path: ["skillOverrides", name],
        value: skills.includes(name) ? "name-only" : undefined,
      })),
      { file, path: ["env", SEARCH_VARIABLE], value: search, replaces: true },
    ];
  },
  listings: {
    listCuts: (texts) => texts.flatMap(describeListing),
    findObstacle: findGuard,
    planTrial: planListingTrial,
  },
  findRemovals: (texts, folders, env) =>
    findRemovals(
      texts.filter(({ part, name }) => part !== "agent" || !KEPT_AGENTS.includes(name)),
      folders,
      env,
    ),
  deferral: {
    loader: LOADER,
    findObstacle(env, undoneBloat) {
      const chain = readSettingsChain(undefined, env);
      const hooksOff = findSetting(chain, "disableAllHooks");
      if (hooksOff?.value === true) return `disableAllHooks in ${hooksOff.path} stops the mod`;
      const [searchOff] = listSearchSwitches(chain).filter(({ id = "" }) => !undoneBloat.includes(id));
      return searchOff && `${searchOff.source} keeps the model from loading a deferred tool`;
    },
  },
};

/** The settings that hold in every repository. */
function loadUserSettings(env: Env): ListingSettings {
  return { ...readSettingsChain(undefined, env), cwd: claudeHome(env), home: claudeHome(env), state: {} };
}

function listToolCuts(settings: ListingSettings): PrefixCut[] {
  return Object.entries(DEFERRABLE).map(([name, characters]) => ({
    kind: "deferred_tools",
    id: name,
    texts: [{ part: "tool", name }],
    characters: characters + (name === "Workflow" && findHiddenGuide(settings) ? WORKFLOW_GUIDE.characters : 0),
    usedBy: [name],
    isInteractiveOnly: name === "AskUserQuestion",
    isSettled: !hasTool(settings, name),
  }));
}

/**
 * Lists cuts that reduce a bundled skill to its name. None is hidden altogether, as that can make the prefix larger.
 */
function listSkillCuts(settings: ListingSettings): PrefixCut[] {
  const listed = selectBuiltins(settings, BUILTINS, []);
  return BUILTINS.map(({ name, chars }) => ({
    kind: "name_only_skills",
    id: name,
    texts: [{ part: "skill", name }],
    characters: chars,
    usedBy: [name],
    isSettled: !listed.some((skill) => skill.name === name) || findSkillOverride(settings, name) !== undefined,
  }));
}

/**
 * Describes the cut for one listing. A plugin's skill is named `plugin:name`, and only other skills can be cut by a
 * setting.
 */
function describeListing({ part, name }: PrefixText): Omit<PrefixCut, "usedBy">[] {
  const cut = { id: name, texts: [{ part, name }], characters: 0, keptCharacters: `- ${name}`.length };
  if (part === "skill" && name.includes(":")) return [{ ...cut, kind: "name_only_plugin_skills" }];
  if (part === "agent" && !KEPT_AGENTS.includes(name)) return [{ ...cut, kind: "name_only_agents" }];
  if (part !== "mcp_server") return [];
  const keptCharacters = INSTRUCTIONS_NOTE.length + TOOLS_LINE_CHARACTERS + 3 * name.length;
  return [{ ...cut, kind: "deferred_servers", keptCharacters }];
}

/** For an organisation the client loads a guard, which lets no mod of the user's change a listing. */
function findGuard(env: Env): string | undefined {
  if (hasPolicyPlugin(env)) return undefined;
  const servers = join(MANAGED_FOLDER, "managed-mcp.json");
  const policy = listManagedLayers(env)[0]?.path ?? (existsSync(servers) ? servers : undefined);
  const plan = dig(readClaudeState(claudeHome(env), env), "oauthAccount", "organizationType");
  const cause =
    policy ?? (plan === "claude_team" || plan === "claude_enterprise" ? "a Team or Enterprise login" : undefined);
  return cause && `with ${cause}, Claude Code lets no mod of yours change a listing`;
}

function hasTool(chain: SettingsChain, tool: string): boolean {
  return !findDenial(chain, tool) && !(tool === "Workflow" && findSetting(chain, "disableWorkflows")?.value === true);
}

/** A rule that denies a tool by its bare name takes the tool out of the request. */
function findDenial({ layers }: SettingsChain, tool: string): string | undefined {
  const layer = layers.find(({ values }) => asList(dig(values, "permissions", "deny")).includes(tool));
  return layer && `the rule that denies ${tool} in ${layer.path}`;
}

function findHiddenGuide(settings: ListingSettings): string | undefined {
  const isListed = selectBuiltins(settings, BUILTINS, []).some(({ name }) => name === WORKFLOW_GUIDE.skill);
  if (isListed) return findDenial(settings, "Skill");
  const override = findSkillOverride(settings, WORKFLOW_GUIDE.skill);
  return override ? `skillOverrides in ${override.file}` : "disableBundledSkills";
}

/**
 * Lists the settings that switch tool search off. Only the plain switch is offered for undoing: we never loosen a
 * permission, and a gateway may need the betas off.
 */
function listSearchSwitches(chain: SettingsChain): Bloat[] {
  const search = findVariable(chain, SEARCH_VARIABLE);
  const betas = findVariable(chain, "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS");
  const isSearchOff = search && /^(false|0|no|off)$/i.test(search.value);
  const sources = [
    isSearchOff && `${SEARCH_VARIABLE}=${search.value} in ${search.path ?? "your shell"}`,
    betas && isOn(betas.value) && `CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS in ${betas.path ?? "your shell"}`,
    findDenial(chain, LOADER),
  ].flatMap((source) => source || []);
  if (sources.length === 0) return [];
  return [
    {
      source: sources.join(" and "),
      effect: "switches tool search off, so every tool's definition goes with every request",
      characters: UNDEFERRED_CHARACTERS,
      id: isSearchOff && sources.length === 1 && search.scope !== "managed" ? "tool_search" : undefined,
    },
  ];
}

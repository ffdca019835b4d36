import { join } from "node:path";
import { buildSwitchesCheck, type Check, ok, warning } from "../../core/check.ts";
import type { Agents, ClientSettings, SettingsContext } from "../../core/client-setup.ts";
import { findByFolder } from "../../lib/paths.ts";
import { relativeTo } from "../../lib/text.ts";
import { dig } from "../../lib/values.ts";
import { renderMarkdownAgent } from "../shared/agent-files.ts";
import { buildHookGroup, listSessionRegistrations } from "../shared/registrations.ts";
import { claude } from "./client.ts";
import { claudeHome as home } from "./home.ts";
import { renderPlugin } from "./plugin.ts";
import { claudePolicy } from "./policy.ts";
import { findSetting, findVariable, listSettingsFiles, readClaudeState, readSettingsChain } from "./precedence.ts";

export const claudeAgents: Agents = {
  folder: ".claude/agents",
  userFolder: (env) => join(home(env), "agents"),
  listFolders: (env) => [claudeAgents.folder, claudeAgents.userFolder(env)],
  extension: ".md",
  defineReader: ({ model, ...agent }, instructions) =>
    renderMarkdownAgent({ ...agent, tools: "Read, Grep, Glob", model, omitClaudeMd: true }, instructions),
  models: ["haiku", "sonnet"],
  foreignModels: /^(claude-[a-z]+-\d+\.\d|gpt-|gemini-)/i,
};

export const claudeSettings: ClientSettings = {
  hookFile: {
    name: ".claude/settings.json",
    registrations: [
      {
        trigger: "before_tool",
        event: "PreToolUse",
        entry: buildHookGroup(claude.platform, "Read|Bash|PowerShell|Grep|Glob|Edit|Write|Agent|Task"),
        formerMatchers: ["Read|Bash|Grep|Glob", "Read|Bash|Grep|Glob|Edit|Write|Agent|Task"],
      },
      {
        trigger: "after_read",
        event: "PostToolUse",
        entry: buildHookGroup(claude.platform, "Read|Bash|PowerShell"),
        formerMatchers: ["Read|Bash"],
      },
      ...listSessionRegistrations(claude.platform),
      { trigger: "before_compaction", event: "PreCompact", entry: buildHookGroup(claude.platform, undefined) },
    ],
    skeleton: {},
  },
  listHookSources: (root, env) => listSettingsFiles(root, env).map(({ path }) => ({ path: relativeTo(root, path) })),
  fromMainCheckout: "agents",
  skillFolder: ".claude/skills",
  readLimit: "no line limit; 25,000 tokens, and 256 KiB without a range (measured on 2.1.358)",
  nextSteps: [
    "Start Claude Code at the repository's root: from a subfolder it does not load .claude/settings.json.",
    "A running session picks up the hook within seconds, and the worker at its next prompt.",
  ],
  check: (context) => [
    checkSwitches(context),
    checkTrust(context),
    ...checkForcedModel(context),
    ...checkLaunchFolder(context),
  ],
  // Claude Code runs a command once if the user's and the repository's settings both have it, but a plugin's copy again.
  forUser: (env) => ({
    hookFile: { ...claudeSettings.hookFile, name: join(home(env), "settings.json") },
    skillFolder: join(home(env), "skills"),
    ownFiles: renderPlugin(home(env)),
    nextSteps: ["Start a new Claude Code session, in any folder."],
    check: (context) => [checkSwitches(context), ...checkForcedModel(context)],
  }),
  policy: claudePolicy,
  probeRecord: { file: "fixture.json", client: "claude-code" },
};

function checkSwitches({ root, env }: SettingsContext): Check {
  const chain = readSettingsChain(root, env);
  const findings = ["disableAllHooks", "allowManagedHooksOnly"].flatMap((key): [string, string][] => {
    const found = findSetting(chain, key);
    const counts = found?.value === true && (key === "disableAllHooks" || found.scope === "managed");
    return counts ? [[key, relativeTo(root, found.path)]] : [];
  });
  return buildSwitchesCheck(findings, "no disableAllHooks or allowManagedHooksOnly");
}

function checkTrust({ root, env }: SettingsContext): Check {
  const accepted = dig(findByFolder(readClaudeState(root, env).projects, root), "hasTrustDialogAccepted") === true;
  const value = accepted ? "folder trusted" : "not recorded; an interactive session asks, and claude -p needs none";
  return ok("trust", value);
}

function checkForcedModel({ root, env }: SettingsContext): Check[] {
  const chain = readSettingsChain(root, env);
  const setting = (name: string): string | undefined => findVariable(chain, name)?.value;
  const model = setting("CLAUDE_CODE_SUBAGENT_MODEL");
  if (!model || !/^(1|true)$/i.test(`${setting("CLAUDE_CODE_SUBAGENT_MODEL_FORCE")}`)) return [];
  const value = `CLAUDE_CODE_SUBAGENT_MODEL_FORCE runs every subagent on ${model}`;
  return [warning("model override", value, "unset it, so that the worker's own model counts")];
}

function checkLaunchFolder({ root, cwd }: SettingsContext): Check[] {
  if (cwd === root) return [];
  const value = "started from this subfolder, Claude Code would not load the hook";
  return [warning("launch folder", value, `start it in ${root}`)];
}

import { join } from "node:path";
import { buildHookCommand } from "../../changes/hook-entries.ts";
import { broken, buildSwitchesCheck, type Check, ok } from "../../core/check.ts";
import type { Agents, ClientSettings, HookFile, SettingsContext } from "../../core/client-setup.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import type { Env, Fields } from "../../lib/values.ts";
import { CLAUDE_SETTINGS } from "../claude/precedence.ts";
import { renderMarkdownAgent } from "../shared/agent-files.ts";
import { isAtLeast } from "../shared/conventions.ts";
import { copilot } from "./client.ts";
import { copilotHome as home } from "./home.ts";
import { isRememberedAsTrusted } from "./trust.ts";

const HOOK_FILE = ".github/hooks/preToolUse.json";
const REPOSITORY_SETTINGS = [
  ".github/copilot/settings.local.json",
  ".github/copilot/settings.json",
  ...CLAUDE_SETTINGS,
];
const DEFAULT_MODEL_SINCE = "1.0.94";
const NEVER_LOADED = "Copilot CLI never loads hooks from this file";

const command = buildHookCommand(copilot.platform);

export const copilotAgents: Agents = {
  folder: ".github/agents",
  userFolder: (env) => join(home(env), "agents"),
  listFolders: (env) => [copilotAgents.userFolder(env), copilotAgents.folder, ".claude/agents"],
  extension: ".agent.md",
  hasMainAgents: true,
  defineReader: ({ model, ...agent }, instructions) =>
    renderMarkdownAgent({ ...agent, tools: ["read", "search"], model, "user-invocable": false }, instructions),
  olderDefaultModel: (version) => (isAtLeast(version, DEFAULT_MODEL_SINCE) ? undefined : "claude-haiku-4.5"),
  models: [copilot.cheapModel, "gpt-6-luna", "claude-haiku-4.5", "gpt-5-mini"],
  foreignModels: /^(haiku|sonnet|opus|fable|inherit)$|^claude-[a-z]+-\d+-\d/i,
};

export const copilotSettings: ClientSettings = {
  hookFile: {
    name: HOOK_FILE,
    registrations: [
      {
        trigger: "before_tool",
        event: "preToolUse",
        entry: buildEntry("view|bash|powershell|grep|rg|glob|edit|create|apply_patch"),
        formerMatchers: ["view|bash|grep|rg|glob", "view|bash|grep|rg|glob|edit|create|apply_patch"],
      },
      {
        trigger: "after_read",
        event: "postToolUse",
        entry: buildEntry("view|bash|powershell"),
        formerMatchers: ["view|bash"],
      },
    ],
    skeleton: { version: 1 },
  },
  listHookSources: (root, env) => [
    ...[...listHookFolderFiles(root, env), ...REPOSITORY_SETTINGS].map((path) => ({ path })),
    { path: join(home(env), "settings.json") },
    { path: "settings.json", dead: NEVER_LOADED },
    { path: join(home(env), "config.json"), dead: NEVER_LOADED },
  ],
  readLimit: "no line limit; 20,480 bytes (measured on 1.0.102)",
  nextSteps: [
    "Start a new Copilot CLI session, and trust this folder when it asks: it skips hooks in untrusted folders.",
  ],
  check: (context) => [checkSwitches(context, HOOK_FILE), checkTrust(context)],
  forUser: (env) => ({
    hookFile: locateUserHookFile(env),
    nextSteps: ["Start a new Copilot CLI session, in any folder."],
    check: (context) => [checkSwitches(context, locateUserHookFile(env).name)],
  }),
};

export function locateUserHookFile(env: Env): HookFile {
  return { ...copilotSettings.hookFile, name: join(home(env), "hooks", "token-optimizer.json") };
}

export function listHookFolderFiles(root: string, env: Env): string[] {
  return [...filesIn(root, ".github/hooks", "**/*.json"), ...filesIn(root, join(home(env), "hooks"), "*.json")];
}

function buildEntry(matcher: string): Fields {
  return { type: "command", matcher, bash: command, powershell: command, timeoutSec: 5 };
}

function checkSwitches({ root }: SettingsContext, hookFile: string): Check {
  const files = [hookFile, ...REPOSITORY_SETTINGS].filter((name) => readSettings(root, name).disableAllHooks === true);
  return buildSwitchesCheck(
    files.map((file) => ["disableAllHooks", file]),
    "no disableAllHooks",
  );
}

function checkTrust({ root, env }: SettingsContext): Check {
  if (env.COPILOT_ALLOW_ALL === "true") return ok("trust", "COPILOT_ALLOW_ALL=true trusts every folder");
  if (isRememberedAsTrusted(root, env)) return ok("trust", "folder trusted");
  const fix = "start copilot here and choose to remember the folder as trusted; with -p, pass --trust-folder";
  return broken("trust", "this folder is not trusted, so the hook does not run", fix);
}

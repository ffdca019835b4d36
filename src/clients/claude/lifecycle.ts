import { join } from "node:path";
import { hookCommand } from "../../changes/hook-command.ts";
import type { Check } from "../../core/check.ts";
import { switchesCheck } from "../../core/check.ts";
import type { CheckContext, Lifecycle } from "../../core/lifecycle.ts";
import { homeOf } from "../../lib/home.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import { dig, type Env, type Fields } from "../../lib/values.ts";
import { markdownAgent, READER, READER_DESCRIPTION, READER_INSTRUCTIONS } from "../shared/agent-files.ts";
import { sessionEntries } from "../shared/routing-entries.ts";
import { claude } from "./client.ts";
import { claudeDriver } from "./driver.ts";
import { claudeHome as home } from "./home.ts";
import { claudeLogs } from "./logs.ts";

export const CLAUDE_SETTINGS = [".claude/settings.local.json", ".claude/settings.json"] as const;
const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:/Program Files/ClaudeCode",
};

const hooks = [{ type: "command", command: hookCommand(claude.platform), timeout: 5 }];

export const claudeLifecycle: Lifecycle = {
  adapter: claude,
  executable: "claude",
  home,
  registration: {
    file: ".claude/settings.json",
    event: "PreToolUse",
    entry: { matcher: "Read|Bash|Grep|Glob|Edit|Write|Agent|Task", hooks },
    formerMatcher: "Read|Bash|Grep|Glob",
    after: { event: "PostToolUse", entry: { matcher: "Read|Bash", hooks } },
    routing: sessionEntries(claude.platform),
    skeleton: {},
  },
  hookFiles: (_root, env) =>
    [...CLAUDE_SETTINGS, join(home(env), "settings.json"), ...managedFiles()].map((path) => ({ path })),
  agentFolder: ".claude/agents",
  agentFolders: (env) => [".claude/agents", join(home(env), "agents")],
  fromMainCheckout: "agents",
  skillFolder: ".claude/skills",
  readerFile: `${READER}.md`,
  reader: (model) =>
    markdownAgent(
      { name: READER, description: READER_DESCRIPTION, tools: "Read, Grep, Glob", model, omitClaudeMd: true },
      READER_INSTRUCTIONS,
    ),
  modelValue: (model) => model,
  models: ["haiku", "sonnet"],
  foreignModels: /^(claude-[a-z]+-\d+\.\d|gpt-|gemini-)/i,
  readLimit: "no line limit; 25,000 tokens, and 256 KiB without a range (measured on 2.1.358)",
  nextSteps: [
    "Start Claude Code at the repository's root: from a subfolder it does not load .claude/settings.json.",
    "A running session picks up the hook within seconds, and the worker at its next prompt.",
  ],
  checks: (context) => [switches(context), trust(context), ...forcedModel(context), ...launchFolder(context)],
  driver: claudeDriver,
  usage: claudeLogs,
  fixtureFile: "fixture.json",
  fixtureClient: "claude-code",
};

export function managedFiles(): string[] {
  const folder = MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code";
  return [...filesIn("/", `${folder}/managed-settings.d`, "*.json").reverse(), `${folder}/managed-settings.json`];
}

/** In order of precedence. */
function settingsFiles({ env }: CheckContext): string[] {
  return [...managedFiles(), ...CLAUDE_SETTINGS, join(home(env), "settings.json")];
}

function switches(context: CheckContext): Check {
  const decides = (key: string, files: string[]): [string, string][] => {
    const file = files.find((name) => key in readSettings(context.root, name));
    return file && readSettings(context.root, file)[key] === true ? [[key, file]] : [];
  };
  const findings = [
    ...decides("disableAllHooks", settingsFiles(context)),
    ...decides("allowManagedHooksOnly", managedFiles()),
  ];
  return switchesCheck(findings, "no disableAllHooks or allowManagedHooksOnly");
}

/** What the client records for itself. */
export function claudeState(folder: string, env: Env): Fields {
  return readSettings(folder, join(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json"));
}

function trust({ root, env }: CheckContext): Check {
  const accepted = dig(claudeState(root, env), "projects", root, "hasTrustDialogAccepted") === true;
  const value = accepted ? "folder trusted" : "not recorded; an interactive session asks, and claude -p needs none";
  return { label: "trust", status: "ok", value };
}

function forcedModel(context: CheckContext): Check[] {
  const sources = [...settingsFiles(context).map((name) => readSettings(context.root, name).env), context.env];
  const setting = (name: string): unknown => sources.map((source) => dig(source, name)).find(Boolean);
  const model = setting("CLAUDE_CODE_SUBAGENT_MODEL");
  if (!model || !/^(1|true)$/i.test(`${setting("CLAUDE_CODE_SUBAGENT_MODEL_FORCE")}`)) return [];
  const value = `CLAUDE_CODE_SUBAGENT_MODEL_FORCE runs every subagent on ${model}`;
  return [
    { label: "model override", status: "warning", value, fix: "unset it, so that the worker's own model counts" },
  ];
}

function launchFolder({ root, cwd }: CheckContext): Check[] {
  if (cwd === root) return [];
  const value = "started from this subfolder, Claude Code would not load the hook";
  return [{ label: "launch folder", status: "warning", value, fix: `start it in ${root}` }];
}

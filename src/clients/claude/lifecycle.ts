import { join } from "node:path";
import { hookCommand } from "../../changes/hook-command.ts";
import type { Check } from "../../core/check.ts";
import { switchesCheck } from "../../core/check.ts";
import type { CheckContext, Lifecycle } from "../../core/lifecycle.ts";
import { relativeTo } from "../../lib/text.ts";
import { dig } from "../../lib/values.ts";
import { markdownAgent, READER, READER_DESCRIPTION, READER_INSTRUCTIONS } from "../shared/agent-files.ts";
import { sessionEntries } from "../shared/routing-entries.ts";
import { claude } from "./client.ts";
import { claudeDriver } from "./driver.ts";
import { claudeHome as home } from "./home.ts";
import { claudeLogs } from "./logs.ts";
import { findSetting, findVariable, listSettingsFiles, readClaudeState, readSettingsChain } from "./precedence.ts";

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
  hookFiles: (root, env) => listSettingsFiles(root, env).map(({ path }) => ({ path: relativeTo(root, path) })),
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

function switches({ root, env }: CheckContext): Check {
  const chain = readSettingsChain(root, env);
  const findings = ["disableAllHooks", "allowManagedHooksOnly"].flatMap((key): [string, string][] => {
    const found = findSetting(chain, key);
    const counts = found?.value === true && (key === "disableAllHooks" || found.scope === "managed");
    return counts ? [[key, relativeTo(root, found.path)]] : [];
  });
  return switchesCheck(findings, "no disableAllHooks or allowManagedHooksOnly");
}

function trust({ root, env }: CheckContext): Check {
  const accepted = dig(readClaudeState(root, env), "projects", root, "hasTrustDialogAccepted") === true;
  const value = accepted ? "folder trusted" : "not recorded; an interactive session asks, and claude -p needs none";
  return { label: "trust", status: "ok", value };
}

function forcedModel({ root, env }: CheckContext): Check[] {
  const chain = readSettingsChain(root, env);
  const setting = (name: string): string | undefined => findVariable(chain, name)?.value;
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

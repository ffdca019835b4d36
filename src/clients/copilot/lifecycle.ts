import { join } from "node:path";
import { hookCommand } from "../../changes/hook-command.ts";
import type { Check } from "../../core/check.ts";
import { switchesCheck } from "../../core/check.ts";
import type { CheckContext, Lifecycle } from "../../core/lifecycle.ts";
import { attempt } from "../../lib/errors.ts";
import { isAtOrUnder, realTarget } from "../../lib/files.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import { asList, type Env, type Fields } from "../../lib/values.ts";
import { CLAUDE_SETTINGS } from "../claude/precedence.ts";
import { COORDINATOR, markdownAgent, READER, READER_DESCRIPTION, READER_INSTRUCTIONS } from "../shared/agent-files.ts";
import { isAtLeast } from "../shared/conventions.ts";
import { findCachedRelease } from "./cache.ts";
import { copilot } from "./client.ts";
import { copilotDriver } from "./driver.ts";
import { copilotHome as home } from "./home.ts";
import { copilotLogs } from "./logs.ts";

const HOOK_FILE = ".github/hooks/preToolUse.json";
const REPOSITORY_SETTINGS = [
  ".github/copilot/settings.local.json",
  ".github/copilot/settings.json",
  ...CLAUDE_SETTINGS,
];
const DEFAULT_MODEL_SINCE = "1.0.94";
const NEVER_LOADED = "Copilot CLI never loads hooks from this file";

const command = hookCommand(copilot.platform);

export const copilotLifecycle: Lifecycle = {
  adapter: copilot,
  executable: "copilot",
  home,
  findCachedRelease,
  registration: {
    file: HOOK_FILE,
    event: "preToolUse",
    entry: entryFor("view|bash|grep|rg|glob|edit|create|apply_patch"),
    formerMatcher: "view|bash|grep|rg|glob",
    after: { event: "postToolUse", entry: entryFor("view|bash") },
    skeleton: { version: 1 },
  },
  hookFiles: (root, env) => [
    ...[...hookFolderFiles(root, env), ...REPOSITORY_SETTINGS, join(home(env), "settings.json")].map((path) => ({
      path,
    })),
    { path: "settings.json", dead: NEVER_LOADED },
    { path: join(home(env), "config.json"), dead: NEVER_LOADED },
  ],
  unloadedHookFiles: ["settings.json"],
  agentFolder: ".github/agents",
  agentFolders: (env) => [join(home(env), "agents"), ".github/agents", ".claude/agents"],
  readerFile: `${READER}.agent.md`,
  coordinatorFile: `${COORDINATOR}.agent.md`,
  reader: (model) =>
    markdownAgent(
      { name: READER, description: READER_DESCRIPTION, tools: ["read", "search"], model, "user-invocable": false },
      READER_INSTRUCTIONS,
    ),
  modelValue: (model) => model,
  olderDefaultModel: (version) => (isAtLeast(version, DEFAULT_MODEL_SINCE) ? undefined : "claude-haiku-4.5"),
  models: [copilot.defaultWorker, "gpt-6-luna", "claude-haiku-4.5", "gpt-5-mini"],
  foreignModels: /^(haiku|sonnet|opus|fable|inherit)$|^claude-[a-z]+-\d+-\d/i,
  readLimit: "no line limit; 20,480 bytes (measured on 1.0.102)",
  nextSteps: [
    "Start a new Copilot CLI session, and trust this folder when it asks: it skips hooks in untrusted folders.",
  ],
  checks: (context) => [switches(context), trust(context)],
  driver: copilotDriver,
  usage: copilotLogs,
  fixtureFile: "fixture.copilot-cli.json",
  fixtureClient: copilot.id,
};

export function hookFolderFiles(root: string, env: Env): string[] {
  return [...filesIn(root, ".github/hooks", "**/*.json"), ...filesIn(root, join(home(env), "hooks"), "*.json")];
}

function entryFor(matcher: string): Fields {
  return { type: "command", matcher, bash: command, powershell: command, timeoutSec: 5 };
}

function switches({ root }: CheckContext): Check {
  const files = [HOOK_FILE, ...REPOSITORY_SETTINGS].filter((name) => readSettings(root, name).disableAllHooks === true);
  return switchesCheck(
    files.map((file) => ["disableAllHooks", file]),
    "no disableAllHooks",
  );
}

function trust({ root, env }: CheckContext): Check {
  const label = "trust";
  if (env.COPILOT_ALLOW_ALL === "true") {
    return { label, status: "ok", value: "COPILOT_ALLOW_ALL=true trusts every folder" };
  }
  const config = join(home(env), "config.json");
  const folders = asList(readSettings(root, config).trustedFolders).flatMap(
    (path) => attempt(() => realTarget(`${path}`)) ?? [],
  );
  if (folders.some((folder) => isAtOrUnder(folder, root))) {
    return { label, status: "ok", value: "folder trusted" };
  }
  const fix = "start copilot here and choose to remember the folder as trusted; with -p, pass --trust-folder";
  return { label, status: "broken", value: "this folder is not trusted, so the hook does not run", fix };
}

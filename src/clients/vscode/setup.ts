import { join } from "node:path";
import { buildSwitchesCheck, type Check, ok } from "../../core/check.ts";
import type { Agents, ClientSettings, SettingsContext } from "../../core/client-setup.ts";
import { homeOf } from "../../lib/home.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { baseFolder } from "../../lib/user-folders.ts";
import { asFields, type Env } from "../../lib/values.ts";
import { copilotAgents, copilotSettings, listHookFolderFiles, locateUserHookFile } from "../copilot/setup.ts";

/** VS Code loads the same agents and hook file as Copilot CLI. */
export const vscodeAgents: Agents = {
  ...copilotAgents,
  listFolders: (env) => [
    ".github/agents",
    ".claude/agents",
    copilotAgents.userFolder(env),
    join(homeOf(env), ".claude/agents"),
  ],
  writesSharedFiles: true,
  spellModel: (model) => [model, toDisplayName(model)],
  olderDefaultModel: undefined,
};

export const vscodeSettings: ClientSettings = {
  hookFile: copilotSettings.hookFile,
  listHookSources: (root, env) => listHookFolderFiles(root, env).map((path) => ({ path })),
  readLimit: "2000 lines unless the read names a range (assumed from VS Code's source; unverified)",
  nextSteps: [
    "VS Code is unverified: these files follow its documentation, and have not been run in it.",
    "Trust the workspace and start a new chat. The setting chat.useHooks must be on, as it is by default.",
  ],
  check: checkSettings,
  forUser: (env) => ({ hookFile: locateUserHookFile(env) }),
};

/**
 * Converts a model's id to the name that VS Code's Local harness uses, such as `GPT-5 mini (copilot)`. Copilot CLI
 * takes the first item of a list of models, which is the id.
 */
function toDisplayName(model: string): string {
  const words = model.replaceAll("-", " ").replace(/\b(?!mini\b|nano\b)[a-z]/g, (letter) => letter.toUpperCase());
  return `${words.replace(/^Gpt /, "GPT-").replace(" Codex", "-Codex")} (copilot)`;
}

function locateUserSettings(env: Env): string {
  return join(baseFolder("config", env), "Code/User/settings.json");
}

function checkSettings({ root, env }: SettingsContext): Check[] {
  const setting = (key: string): { value: unknown; file: string } => {
    const file =
      [".vscode/settings.json", locateUserSettings(env)].find((name) => key in readSettings(root, name)) ?? "";
    return { value: readSettings(root, file)[key], file };
  };
  const [hooks, places] = [setting("chat.useHooks"), setting("chat.hookFilesLocations")];
  const findings: [string, string][] = [];
  if (hooks.value === false) findings.push(["chat.useHooks: false", hooks.file]);
  if (asFields(places.value)[".github/hooks"] === false) findings.push(["chat.hookFilesLocations", places.file]);
  const agentHooks = `${setting("chat.useCustomAgentHooks").value ?? "not set"} (our hook is not agent-scoped, and does not need it)`;
  return [
    buildSwitchesCheck(findings, "chat.useHooks and chat.hookFilesLocations do not switch it off; unverified"),
    ok("chat.useCustomAgentHooks", agentHooks),
    ok("trust", "unverified; hooks run only in a trusted workspace"),
  ];
}

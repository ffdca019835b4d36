import { join } from "node:path";
import { broken, buildSwitchesCheck, type Check, ok } from "../../core/check.ts";
import type { Agents, ClientSettings, InstructionFiles, OwnEntry, SettingsContext } from "../../core/client-setup.ts";
import { findMainCheckout } from "../../lib/git.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { relativeTo } from "../../lib/text.ts";
import { asFields, dig } from "../../lib/values.ts";
import { renderTomlAgent } from "../shared/agent-files.ts";
import { buildHookGroup, listSessionRegistrations } from "../shared/registrations.ts";
import { codex } from "./client.ts";
import { findValue, isFolderTrusted, readCodexConfig, readConfigChain } from "./config.ts";
import { codexHome } from "./home.ts";
import { codexPolicy, listRequirements } from "./managed.ts";
import { buildTrustKey, computeTrustHash, HOOK_FILE } from "./trust.ts";

const HOW_TO_TRUST = "start codex here, trust the folder, then approve the hook when it asks or in /hooks";

const HOW_TO_TRUST_USER_HOOK = "start codex, and approve the hook when it asks or in /hooks";

const INSTRUCTIONS: InstructionFiles = {
  names: ["AGENTS.override.md", "AGENTS.md"],
  limitKey: "project_doc_max_bytes",
  defaultBytes: 32 * 1024,
  settingsFile: ".codex/config.toml",
  readUserSettings: readCodexConfig,
};

export const codexAgents: Agents = {
  folder: ".codex/agents",
  userFolder: (env) => join(codexHome(env), "agents"),
  listFolders: (env) => [codexAgents.folder, codexAgents.userFolder(env)],
  extension: ".toml",
  defineReader: renderTomlAgent,
  models: ["gpt-6-luna", "gpt-5.6-luna"],
  foreignModels: /^(haiku|sonnet|opus|fable|inherit)$|^(claude|gemini)-|^gpt-5(\.4)?-mini$/i,
};

export const codexSettings: ClientSettings = {
  hookFile: {
    name: HOOK_FILE,
    // Codex trusts an entry by its hash and position, so changing these entries makes every user approve them again.
    registrations: [
      { trigger: "before_tool", event: "PreToolUse", entry: buildHookGroup(codex.platform, "Bash") },
      { trigger: "after_read", event: "PostToolUse", entry: buildHookGroup(codex.platform, "Bash") },
      { trigger: "before_write", event: "PreToolUse", entry: buildHookGroup(codex.platform, "apply_patch") },
      ...listSessionRegistrations(codex.platform),
      { trigger: "before_spawn", event: "PreToolUse", entry: buildHookGroup(codex.platform, "spawn_agent$") },
    ],
    skeleton: {},
    onShift: wordShift(HOOK_FILE),
  },
  listHookSources: (_root, env) =>
    [".codex", codexHome(env)].flatMap((folder) => [
      { path: `${folder}/hooks.json` },
      { path: `${folder}/config.toml` },
    ]),
  skillFolder: ".codex/skills",
  instructions: INSTRUCTIONS,
  fromMainCheckout: "hooks",
  readLimit: "no read tool; shell output is cut to 10,000 tokens (measured on 0.177.4)",
  nextSteps: [`Codex skips a hook until you trust it: ${HOW_TO_TRUST}.`],
  check: (context) => [checkSwitches(context, HOOK_FILE), checkFolderTrust(context) ?? checkTrust(context, HOOK_FILE)],
  policy: codexPolicy,
  forUser(env) {
    const inHome = (name: string): string => join(codexHome(env), name);
    const name = inHome("hooks.json");
    return {
      hookFile: { ...codexSettings.hookFile, name, onShift: wordShift(name) },
      skillFolder: inHome("skills"),
      instructions: {
        ...INSTRUCTIONS,
        names: INSTRUCTIONS.names.map(inHome),
        settingsFile: inHome("config.toml"),
        isReadWhole: true,
      },
      nextSteps: [`Codex skips a hook until you trust it: ${HOW_TO_TRUST_USER_HOOK}.`],
      check: (context) => [checkSwitches(context, name), checkTrust(context, name)],
    };
  },
};

function checkSwitches({ root, env }: SettingsContext, hookFile: string): Check {
  const findings: [string, string][] = [];
  const feature = findValue(readConfigChain(root, env), "features", "hooks");
  if (feature?.value === false)
    findings.push([
      "features.hooks = false",
      feature.scope === "project" ? relativeTo(root, feature.path) : feature.path,
    ]);
  const rule = listRequirements(env).find(({ values }) => values.allow_managed_hooks_only !== undefined);
  if (rule?.values.allow_managed_hooks_only === true) findings.push(["allow_managed_hooks_only", rule.path]);
  const strays = Object.keys(readSettings(root, hookFile)).filter((key) => key !== "hooks" && key !== "description");
  if (strays.length > 0) findings.push([`the top-level key ${strays[0]}, which voids the file,`, hookFile]);
  return buildSwitchesCheck(findings, "no features.hooks = false or allow_managed_hooks_only");
}

function checkFolderTrust({ root, env }: SettingsContext): Check | undefined {
  if (isFolderTrusted(readCodexConfig(env), root)) return undefined;
  return broken("trust", "Codex does not trust this folder, so the hook does not run", HOW_TO_TRUST);
}

function checkTrust({ root, env, entries }: SettingsContext, hookFile: string): Check {
  const config = readCodexConfig(env);
  const fix = hookFile === HOOK_FILE ? HOW_TO_TRUST : HOW_TO_TRUST_USER_HOOK;
  const untrusted = (why: string): Check => broken("trust", `${why}, so the hook does not run`, fix);
  if (entries.length === 0) return untrusted("Codex has not been told to trust our hook");
  for (const one of entries) {
    const hook = nameEntry(one);
    const state = asFields(dig(config, "hooks", "state", buildTrustKey(findMainCheckout(root), one, hookFile)));
    if (!state.trusted_hash) return untrusted(`Codex has not been told to trust ${hook}`);
    if (state.trusted_hash !== computeTrustHash(one))
      return untrusted(`${hook} was edited or moved after it was trusted`);
    if (state.enabled === false) return untrusted(`${hook} is switched off in /hooks`);
  }
  return ok("trust", hookFile === HOOK_FILE ? "folder and hook trusted" : "hook trusted");
}

function wordShift(file: string): string {
  return `Hooks after ours in ${file} shift position, and Codex keys its trust by position: trust them again in /hooks.`;
}

function nameEntry({ event, registration }: OwnEntry): string {
  if (registration?.trigger === "before_tool") return "our hook";
  if (registration?.trigger === "session_start") return `our hook on ${event}`;
  if (registration?.trigger === "after_read") return "our post-tool hook";
  return `our ${registration?.trigger === "before_write" ? "write" : "routing"} hook on ${event}`;
}

import { join } from "node:path";
import { hookCommand } from "../../changes/hook-command.ts";
import { isPostTool } from "../../changes/hook-entries.ts";
import type { Check } from "../../core/check.ts";
import { switchesCheck } from "../../core/check.ts";
import type { CheckContext, Lifecycle } from "../../core/lifecycle.ts";
import { findMainCheckout } from "../../lib/git.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, dig } from "../../lib/values.ts";
import { READER, READER_DESCRIPTION, READER_INSTRUCTIONS, tomlAgent } from "../shared/agent-files.ts";
import { sessionEntries } from "../shared/routing-entries.ts";
import { codex } from "./client.ts";
import { userConfig } from "./config.ts";
import { codexDriver } from "./driver.ts";
import { codexHome } from "./home.ts";
import { codexLogs } from "./logs.ts";
import { HOOK_FILE, trustHash, trustKey } from "./trust.ts";

const REQUIREMENTS = "/etc/codex/requirements.toml";
const HOW_TO_TRUST = "start codex here, trust the folder, then approve the hook when it asks or in /hooks";

/** Edits are learnt from the rollout: a wider matcher would make every user trust the hook again. */
const entry = { matcher: "Bash", hooks: [{ type: "command", command: hookCommand(codex.platform), timeout: 5 }] };

export const codexLifecycle: Lifecycle = {
  adapter: codex,
  executable: "codex",
  home: codexHome,
  registration: {
    file: HOOK_FILE,
    event: "PreToolUse",
    entry,
    after: { event: "PostToolUse", entry },
    writes: [{ event: "PreToolUse", entry: { ...entry, matcher: "apply_patch" } }],
    routing: [...sessionEntries(codex.platform), { event: "PreToolUse", entry: { ...entry, matcher: "spawn_agent$" } }],
    skeleton: {},
    onShift: `Hooks after ours in ${HOOK_FILE} shift position, and Codex keys its trust by position: trust them again in /hooks.`,
  },
  hookFiles: (_root, env) =>
    [".codex", codexHome(env)].flatMap((folder) => [
      { path: `${folder}/hooks.json` },
      { path: `${folder}/config.toml` },
    ]),
  agentFolder: ".codex/agents",
  agentFolders: (env) => [".codex/agents", join(codexHome(env), "agents")],
  skillFolder: ".codex/skills",
  readerFile: `${READER}.toml`,
  instructionFiles: ["AGENTS.override.md", "AGENTS.md"],
  instructionLimit: {
    key: "project_doc_max_bytes",
    defaultBytes: 32 * 1024,
    file: ".codex/config.toml",
    userSettings: userConfig,
  },
  fromMainCheckout: "hooks",
  reader: (model) => tomlAgent({ name: READER, description: READER_DESCRIPTION, model }, READER_INSTRUCTIONS),
  modelValue: (model) => model,
  models: ["gpt-6-luna", "gpt-5.6-luna"],
  foreignModels: /^(haiku|sonnet|opus|fable|inherit)$|^(claude|gemini)-|^gpt-5(\.4)?-mini$/i,
  readLimit: "no read tool; shell output is cut to 10,000 tokens (measured on 0.177.4)",
  nextSteps: [`Codex skips a hook until you trust it: ${HOW_TO_TRUST}.`],
  checks: (context) => [switches(context), trust(context)],
  driver: codexDriver,
  usage: codexLogs,
  fixtureFile: "fixture.codex.json",
  fixtureClient: codex.id,
};

function switches({ root, env }: CheckContext): Check {
  const findings: [string, string][] = [];
  const feature = (name: string): unknown => dig(readSettings(root, name), "features", "hooks");
  const deciding = [REQUIREMENTS, ".codex/config.toml", join(codexHome(env), "config.toml")].find(
    (name) => feature(name) !== undefined,
  );
  if (deciding && feature(deciding) === false) findings.push(["features.hooks = false", deciding]);
  if (readSettings(root, REQUIREMENTS).allow_managed_hooks_only === true) {
    findings.push(["allow_managed_hooks_only", REQUIREMENTS]);
  }
  const strays = Object.keys(readSettings(root, HOOK_FILE)).filter((key) => key !== "hooks" && key !== "description");
  if (strays.length > 0) findings.push([`the top-level key ${strays[0]}, which voids the file,`, HOOK_FILE]);
  return switchesCheck(findings, "no features.hooks = false or allow_managed_hooks_only");
}

function trust({ root, env, entries }: CheckContext): Check {
  const config = userConfig(env);
  const untrusted = (why: string): Check => ({
    label: "trust",
    status: "broken",
    value: `${why}, so the hook does not run`,
    fix: HOW_TO_TRUST,
  });
  const main = findMainCheckout(root);
  if (![root, main].some((folder) => dig(config, "projects", folder, "trust_level") === "trusted")) {
    return untrusted("Codex does not trust this folder");
  }
  if (entries.length === 0) return untrusted("Codex has not been told to trust our hook");
  for (const one of entries) {
    const hook = isPostTool(one)
      ? "our post-tool hook"
      : one === entries[0]
        ? "our hook"
        : `our ${one.matcher === "apply_patch" ? "write" : "routing"} hook on ${one.event}`;
    const state = asFields(dig(config, "hooks", "state", trustKey(main, one)));
    if (!state.trusted_hash) return untrusted(`Codex has not been told to trust ${hook}`);
    if (state.trusted_hash !== trustHash(one)) return untrusted(`${hook} was edited or moved after it was trusted`);
    if (state.enabled === false) return untrusted(`${hook} is switched off in /hooks`);
  }
  return { label: "trust", status: "ok", value: "folder and hook trusted" };
}

/** What the read gate installs: its hook entries, the worker, and the instructions to delegate to it. */
import { join } from "node:path";
import coordinatorText from "../../../assets/agents/coordinator.md" with { type: "text" };
import delegationText from "../../../assets/agents/delegation.md" with { type: "text" };
import readerText from "../../../assets/agents/reader.md" with { type: "text" };
import { HTML_COMMENT, withBlock } from "../../changes/block.ts";
import { isMarked } from "../../changes/ownership.ts";
import { nameAgentFile, READER, renderMarkdownAgent, withModel } from "../../clients/shared/agent-files.ts";
import type { InstallContext, Installer, OwnedFile } from "../../core/desired.ts";
import { fill } from "../../lib/text.ts";
import { GATE_KEYS, type GateConfig, SETUP_KEYS } from "./config.ts";
import { MODES } from "./mode.ts";
import { chooseModelValues } from "./setup/choose-model.ts";
import { askAboutGate, GATE_RUN_FLAGS } from "./setup/questions.ts";
import { prepareGate } from "./setup/settle-mode.ts";
import { resolveWorkerModel } from "./worker.ts";

const COORDINATOR = {
  name: "platform-coordinator",
  description: "Does the task itself, and hands broad reading to a cheaper worker",
};
const READER_DESCRIPTION =
  "Read-only worker on a cheap model. Give it one question about large files; it answers briefly, with line ranges";

export const gateInstaller: Installer<GateConfig> = {
  flags: {
    "max-lines": { key: "max_lines", valueHint: "n", description: "Sets max_lines in the config" },
    "max-bytes": { key: "max_bytes", valueHint: "n", description: "Sets max_bytes" },
  },
  runFlags: GATE_RUN_FLAGS,
  interview: askAboutGate,
  prepare: prepareGate,
  chooseValues: chooseModelValues,
  // The cost gate is off in a trial, which must show the mechanism whatever the prices.
  trialValues: { cost_gate: false },
  agent: { name: READER, role: "worker" },
  keyComments: { mode: `One of ${MODES.join(", ")}.` },
  keysInNewConfig: Object.keys({ ...SETUP_KEYS.properties, ...GATE_KEYS.properties }).filter(
    (key) => !/^(exempt_paths|cost_)/.test(key),
  ),
  triggers: ({ mode }) => (mode === "outline" ? ["before_tool", "after_read", "before_write"] : ["before_tool"]),
  files: (context) => [
    declareReader(context),
    ...(context.client.agents.hasMainAgents ? [declareCoordinator(context)] : []),
  ],
  instructions: wordDelegation,
};

function declareReader(context: InstallContext<GateConfig>): OwnedFile {
  const { client, config, flags } = context;
  if (config.worker_agent !== READER) {
    const note = `The config names ${config.worker_agent} as the worker, so its definition and model are up to you.`;
    return { ...placeAgent(context, READER), text: undefined, note };
  }
  const id = resolveWorkerModel(client, config);
  const model = client.agents.spellModel?.(id) ?? id;
  return {
    ...placeAgent(context, READER),
    text: client.agents.defineReader({ name: READER, description: READER_DESCRIPTION, model }, readerText),
    amend: flags?.model !== undefined ? (text) => (isMarked(text) ? withModel(text, model) : text) : undefined,
  };
}

function declareCoordinator(context: InstallContext<GateConfig>): OwnedFile {
  const { config, scope, installScope } = context;
  // A coordinator in the user's home serves other repositories too, so disabling this repository does not change it.
  const block = config.enabled || scope !== installScope ? wordDelegation(config) : "";
  const text = renderMarkdownAgent(COORDINATOR, withBlock(coordinatorText, HTML_COMMENT, block));
  return { ...placeAgent(context, COORDINATOR.name), text, followsConfig: { block } };
}

function placeAgent({ client, env, scope }: InstallContext<GateConfig>, name: string): Omit<OwnedFile, "text"> {
  const { agents } = client;
  return {
    names: { repo: nameAgentFile(client, name), user: join(agents.userFolder(env), name + agents.extension) },
    scope,
  };
}

function wordDelegation({ worker_agent }: GateConfig): string {
  return fill(delegationText, { worker: worker_agent });
}

/** The reader and coordinator agents, and the instruction block that stands in for a coordinator. */
import { join } from "node:path";
import coordinatorText from "../../assets/agents/coordinator.md" with { type: "text" };
import delegationText from "../../assets/agents/delegation.md" with { type: "text" };
import routingText from "../../assets/routing/instructions.md" with { type: "text" };
import { blockState, HTML_COMMENT, withBlock } from "../changes/block.ts";
import { amend, dropOwned, isMarked, putOwned } from "../changes/ownership.ts";
import { agentFiles, COORDINATOR, markdownAgent, READER, withModel } from "../clients/shared/agent-files.ts";
import { workerModel } from "../config/worker.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import type { Config } from "../levers/table.ts";
import { fill } from "../lib/text.ts";
import type { Installation } from "./installation.ts";
import { putInstructions } from "./instructions.ts";

export type Scope = "repo" | "user";

export interface AgentOptions {
  scope: Scope;
  /** The user named a model just now, so it also goes into a reader that they have edited. */
  rewire: boolean;
}

export function installAgents(
  installation: Installation,
  client: Lifecycle,
  config: Config,
  options: AgentOptions,
): void {
  const { draft, manifest, userAgents } = installation;
  const inHome = options.scope === "user";
  const put = (file: string, text: string): string => {
    const name = agentName(installation, client, file, options.scope);
    if (inHome) userAgents.claim(name, text);
    else putOwned(draft, manifest, name, text);
    return name;
  };

  if (config.worker_agent === READER) {
    const model = client.modelValue(workerModel(client.adapter, config));
    const name = put(client.readerFile, client.reader(model));
    if (options.rewire) {
      amend(draft, inHome ? userAgents : manifest, name, (text) => (isMarked(text) ? withModel(text, model) : text));
    }
  } else {
    draft.notes.push(
      `The config names ${config.worker_agent} as the worker, so its definition and model are up to you.`,
    );
  }
  // A coordinator in the user's home serves other repositories too, so this one's switch does not reach it.
  if (client.coordinatorFile)
    put(client.coordinatorFile, coordinator(inHome ? { ...config, enabled: true } : config, client));
  removeAgents(installation, client, inHome ? "repo" : "user", true);

  putInstructions(installation, client, instructions(config, client));
}

/** With `onlyRecorded`, files that setup has no record of are passed over without a word. */
export function removeAgents(installation: Installation, client: Lifecycle, scope: Scope, onlyRecorded = false): void {
  const { draft, manifest, userAgents } = installation;
  for (const name of agentNames(installation, client, scope)) {
    if (scope === "user") userAgents.release(name);
    else if (!onlyRecorded || manifest.hashesOf(name).length > 0) dropOwned(draft, manifest, name);
  }
}

/** Empties or refills the client's instruction blocks, as `enabled` says. Returns the files that have one. */
export function switchInstructions(installation: Installation, client: Lifecycle, config: Config): string[] {
  const { draft, manifest } = installation;
  const coordinators = client.coordinatorFile ? [agentName(installation, client, client.coordinatorFile, "repo")] : [];
  return [...coordinators, ...(client.instructionFiles ?? [])].filter((name) => {
    const state = blockState(draft.read(name) ?? "");
    if (state === "modified") draft.preserve(`${name} (instruction block)`, "locally modified");
    if (state === "pristine")
      amend(draft, manifest, name, (text) => withBlock(text, HTML_COMMENT, instructions(config, client)));
    return state === "pristine";
  });
}

/** Where this repository's agents for the client are. Only the record in the user's home can say that they are there. */
export function scopeOf(installation: Installation, client: Lifecycle): Scope {
  return agentNames(installation, client, "user").some((name) => installation.userAgents.isUsedHere(name))
    ? "user"
    : "repo";
}

function agentNames(installation: Installation, client: Lifecycle, scope: Scope): string[] {
  return agentFiles(client).map((file) => agentName(installation, client, file, scope));
}

function agentName({ env }: Installation, client: Lifecycle, file: string, scope: Scope): string {
  return scope === "user" ? join(client.home(env), "agents", file) : `${client.agentFolder}/${file}`;
}

function coordinator(config: Config, client: Lifecycle): string {
  const description = "Does the task itself, and hands broad reading to a cheaper worker";
  return markdownAgent(
    { name: COORDINATOR, description },
    withBlock(coordinatorText, HTML_COMMENT, instructions(config, client)),
  );
}

function instructions({ enabled, worker_agent, routing_mode }: Config, client: Lifecycle): string {
  const routes = routing_mode === "on" && client.registration.routing;
  return enabled ? fill(delegationText, { worker: worker_agent }) + (routes ? routingText : "") : "";
}

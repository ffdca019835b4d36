import { existsSync } from "node:fs";
import { join } from "node:path";
import { isPreTool } from "../../changes/hook-entries.ts";
import type { AgentFile } from "../../clients/shared/agent-files.ts";
import { listAgents } from "../../clients/shared/agent-files.ts";
import { detect } from "../../clients/shared/detect.ts";
import { type LocatedProblem, locateProblems } from "../../config/problems.ts";
import type { Installable } from "../../core/client.ts";
import type { Mode } from "../../core/config.ts";
import type { Project } from "../../core/project.ts";
import { DATA_DIR } from "../../core/project.ts";
import type { Env } from "../../lib/values.ts";
import { type FoundHook, findHooks } from "./hooks.ts";
import { type LargeFile, largestTrackedFiles } from "./largest.ts";

export interface Inspection {
  clients: { client: string; name: string; installed: boolean; version: string | null; unverified: boolean }[];
  agents: AgentFile[];
  hooks: FoundHook[];
  duplicates: string[];
  notes: string[];
  largest_files: LargeFile[] | null;
  config: {
    present: boolean;
    data_folder: boolean;
    enabled: boolean | null;
    mode: Mode | null;
    problems: LocatedProblem[];
  };
}

/** What is there, for these clients. It changes nothing and judges nothing: that is `doctor`'s job. */
export async function inspect(project: Project, clients: Installable[], env: Env): Promise<Inspection> {
  const { root, config, configPath } = project;
  const agents = clients.map((client) => listAgents(client, root, env));
  const hooks = findHooks(clients, root, env);
  const live = hooks.filter((hook) => !hook.dead && isPreTool(hook));
  const [detected, largest] = await Promise.all([
    Promise.all(clients.map((client) => detect(client, env))),
    largestTrackedFiles(root, env),
  ]);

  return {
    clients: clients.map(({ id, name, unverified }, index) => ({
      client: id,
      name,
      installed: Boolean(detected[index]),
      version: detected[index]?.version ?? null,
      unverified: Boolean(unverified),
    })),
    agents: [...new Map(agents.flat().map((agent) => [agent.path, agent])).values()],
    hooks,
    duplicates: clients.flatMap((client, index) => duplicatesFor(client, live, agents[index] ?? [])),
    notes: [...new Set(live.filter(({ kind }) => kind === "other").map(noteOn))],
    largest_files: largest,
    config: {
      present: Boolean(configPath),
      data_folder: existsSync(join(root, DATA_DIR)),
      enabled: configPath ? config.enabled : null,
      mode: configPath ? config.mode : null,
      problems: locateProblems(project),
    },
  };
}

function duplicatesFor(client: Installable, live: FoundHook[], agents: AgentFile[]): string[] {
  const gates = live.filter(({ kind, clients }) => kind !== "other" && clients.includes(client.id));
  const effect = gates.some(({ kind }) => kind === "optimize.sh")
    ? "optimize.sh decides for itself; setup takes it over"
    : "each call still gets one decision";
  const clashes = [
    ...Map.groupBy(
      agents.filter(({ dead }) => !dead),
      ({ name }) => name,
    ),
  ].filter(([, same]) => same.length > 1);
  return [
    ...(gates.length > 1
      ? [`${client.name} loads the hook ${gates.length} times, from ${pathsOf(gates)}: ${effect}`]
      : []),
    ...clashes.map(
      ([name, same]) => `${client.name} finds the agent ${name} ${same.length} times, in ${pathsOf(same)}`,
    ),
  ];
}

function noteOn({ command, event, path }: FoundHook): string {
  if (command.includes("ai-governance")) {
    return `An ai-governance hook is registered on ${event}. The two compose: it judges writes, and ours routes reads.`;
  }
  return `${path} has another hook on ${event}. Ours never allows a call, so it cannot overrule that hook.`;
}

function pathsOf(items: { path: string }[]): string {
  return [...new Set(items.map(({ path }) => path))].join(" and ");
}

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isPreTool, listHookEntries, OLD_SCRIPT } from "../../changes/hook-entries.ts";
import { type AgentFile, listAgents } from "../../clients/shared/agent-files.ts";
import { detect } from "../../clients/shared/detect.ts";
import { type LocatedProblem, locateProblems } from "../../config/problems.ts";
import type { Installable } from "../../core/client.ts";
import type { HookEntry } from "../../core/client-setup.ts";
import type { Scope } from "../../core/project.ts";
import { DATA_DIR, type Project } from "../../core/project.ts";
import type { Config } from "../../levers/table.ts";
import { messageOf } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { parseJson } from "../../lib/json.ts";
import { MAX_SETTINGS_BYTES, readSettings } from "../../lib/settings-files.ts";
import type { Env, Fields } from "../../lib/values.ts";
import { summariseConfig } from "../summary.ts";
import { type LargeFile, listLargestTrackedFiles } from "./largest.ts";

export interface Inspection {
  clients: { client: string; name: string; installed: boolean; version: string | null; unverified: boolean }[];
  agents: AgentFile[];
  hooks: FoundHook[];
  duplicates: string[];
  notes: string[];
  largest_files: LargeFile[] | null;
  /** The config's state, and the levers' summary keys, which are null if there is no config. */
  config: Fields & {
    scope: Scope;
    path: string | null;
    present: boolean;
    data_folder: boolean;
    enabled: boolean | null;
    problems: LocatedProblem[];
  };
}

/** Lists what is installed for these clients. It changes nothing, and leaves judging to `doctor`. */
export async function inspect(project: Project<Config>, clients: Installable[], env: Env): Promise<Inspection> {
  const { root, config, configPath } = project;
  const agents = clients.map((client) => listAgents(client, root, env));
  const hooks = findHooks(clients, root, env);
  const live = hooks.filter((hook) => !hook.dead && isPreTool(hook));
  const [detected, largest] = await Promise.all([
    Promise.all(clients.map((client) => detect(client, env))),
    listLargestTrackedFiles(root, env),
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
    duplicates: clients.flatMap((client, index) => findDuplicates(client, live, agents[index] ?? [])),
    notes: [...new Set(live.filter(({ kind }) => kind === "other").map(describeOtherHook))],
    largest_files: largest,
    config: {
      scope: project.scope,
      path: configPath ?? null,
      present: Boolean(configPath),
      data_folder: existsSync(join(root, DATA_DIR)),
      enabled: configPath ? config.enabled : null,
      ...Object.fromEntries(summariseConfig(config).map(([key, value]) => [key, configPath ? value : null])),
      problems: locateProblems(project),
    },
  };
}

export interface FoundHook {
  path: string;
  event: string;
  command: string;
  kind: HookEntry["kind"];
  /** The clients that look in this file. */
  clients: string[];
  /** Why the hook does not run, if it does not. */
  dead: string | undefined;
}

/**
 * Lists each hook once, however many clients load its file. A file that does not parse is listed although it has no
 * hooks.
 */
function findHooks(clients: Installable[], root: string, env: Env): FoundHook[] {
  const files = clients.flatMap((client) =>
    client.settings.listHookSources(root, env).map((file) => ({ ...file, id: client.id })),
  );
  return [...Map.groupBy(files, ({ path }) => path)].flatMap(([path, listings]): FoundHook[] => {
    const settings = readSettings(root, path);
    const unloaded = listings.every(({ dead }) => dead) ? listings[0]?.dead : undefined;
    const unreadable = unloaded ? undefined : findSyntaxProblem(root, path);
    const fileDead =
      unloaded ?? unreadable ?? (settings.disableAllHooks === true ? "the file sets disableAllHooks" : undefined);
    const place = { path, clients: listings.map(({ id }) => id) };

    const hooks = listHookEntries(settings).map(({ event, command, kind }) => {
      const orphaned = kind === "optimize.sh" && !existsSync(resolve(root, OLD_SCRIPT));
      return { ...place, event, command, kind, dead: fileDead ?? (orphaned ? `${OLD_SCRIPT} is missing` : undefined) };
    });
    return hooks.length === 0 && unreadable
      ? [{ ...place, event: "?", command: "", kind: "other", dead: unreadable }]
      : hooks;
  });
}

function findSyntaxProblem(root: string, path: string): string | undefined {
  try {
    const text = readText(resolve(root, path), MAX_SETTINGS_BYTES);
    if (text?.trim()) path.endsWith(".toml") ? Bun.TOML.parse(text) : parseJson(path, text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function findDuplicates(client: Installable, live: FoundHook[], agents: AgentFile[]): string[] {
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
      ? [`${client.name} loads the hook ${gates.length} times, from ${listPaths(gates)}: ${effect}`]
      : []),
    ...clashes.map(
      ([name, same]) => `${client.name} finds the agent ${name} ${same.length} times, in ${listPaths(same)}`,
    ),
  ];
}

function describeOtherHook({ command, event, path }: FoundHook): string {
  if (command.includes("ai-governance")) {
    return `An ai-governance hook is registered on ${event}. The two compose: it judges writes, and ours routes reads.`;
  }
  return `${path} has another hook on ${event}. Ours never allows a call, so it cannot overrule that hook.`;
}

function listPaths(items: { path: string }[]): string {
  return [...new Set(items.map(({ path }) => path))].join(" and ");
}

/** Chooses the worker's model for a client, and the key of the config that holds it. */
import type { Installable } from "../../../core/client.ts";
import type { ValuesContext } from "../../../core/desired.ts";
import { usageError } from "../../../lib/errors.ts";
import type { Fields } from "../../../lib/values.ts";
import type { GateConfig } from "../config.ts";
import { nameWorkerModelKey, readChosenModel, resolveWorkerModel } from "../worker.ts";

/** The model that the client's worker gets: the one asked for, else the config's if it suits, else the default. */
export function chooseWorkerModel(client: Installable, config: GateConfig, asked?: string, version?: string): string {
  const problem = asked === undefined ? undefined : findModelProblem(client, asked);
  if (problem) throw usageError(problem);
  const configured = readChosenModel(client, config);
  const fallback = (version && client.agents.olderDefaultModel?.(version)) || client.cheapModel;
  return asked ?? (configured && !findModelProblem(client, configured) ? configured : fallback);
}

/**
 * Chooses the keys for the worker's model. `worker_model` serves every client, so it changes only if no other depends
 * on it.
 */
export function chooseModelValues(context: ValuesContext<GateConfig>): { values: Fields; note?: string } {
  const { project, client, version, others } = context;
  const { config, configPath } = project;
  const asked = context.flags.model;
  const modelKey = nameWorkerModelKey(client);
  const model = chooseWorkerModel(client, config, asked, version);
  const configured = resolveWorkerModel(client, config);
  if (!configPath) return { values: { worker_model: model } };
  if (model === configured) return { values: {} };
  const shared = others.some((other) => nameWorkerModelKey(other) !== modelKey);
  return {
    values: { [asked && !shared && !config[modelKey] ? "worker_model" : modelKey]: model },
    note: asked
      ? undefined
      : `${client.name} does not know the config's model ${configured}, so it gets ${modelKey}: ${model}.`,
  };
}

export function findModelProblem({ name, agents }: Installable, model: string): string | undefined {
  if (/^\w[\w.:/@[\]-]{0,199}$/.test(model) && !agents.foreignModels.test(model)) return undefined;
  return `${model} is not a model id that ${name} knows; use one such as ${agents.models.join(", ")}`;
}

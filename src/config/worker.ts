import type { Adapter } from "../core/client.ts";
import type { Config } from "./schema.ts";

export function workerModel(client: Adapter, config: Config): string {
  return chosenModel(client, config) ?? client.defaultModel;
}

/** The worker's model, if the config names one. */
export function chosenModel(client: Adapter, config: Config): string | undefined {
  return config[client.modelKey] ?? config.worker_model;
}

/** In optimize.sh's form, as `explain` and `doctor` show them. */
export function workerBudgets(config: Config): string {
  return `delegations=${config.max_delegations_per_task} retries=${config.max_worker_retries} seconds=${config.max_worker_seconds}`;
}

import type { HookClient } from "../../core/client.ts";
import type { DelegationConfig, WorkerModelKey } from "./config.ts";

export function resolveWorkerModel(client: HookClient, config: DelegationConfig): string {
  return readChosenModel(client, config) ?? client.cheapModel;
}

/** The worker's model, if the config names one. */
export function readChosenModel(client: HookClient, config: DelegationConfig): string | undefined {
  return config[nameWorkerModelKey(client)] ?? config.worker_model;
}

export function nameWorkerModelKey({ platform }: HookClient): WorkerModelKey {
  return `worker_model_${platform}`;
}

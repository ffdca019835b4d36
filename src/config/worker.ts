import type { HookClient } from "../core/client.ts";
import type { SharedConfig, WorkerModelKey } from "../core/config.ts";

export function workerModel(client: HookClient, config: SharedConfig): string {
  return chosenModel(client, config) ?? client.defaultWorker;
}

/** The worker's model, if the config names one. */
export function chosenModel(client: HookClient, config: SharedConfig): string | undefined {
  return config[workerModelKey(client)] ?? config.worker_model;
}

export function workerModelKey({ platform }: HookClient): WorkerModelKey {
  return `worker_model_${platform}`;
}

import type { Adapter } from "../clients/types.ts";
import type { Config } from "./schema.ts";

export function workerModel(client: Adapter, config: Config): string {
  return config[client.modelKey] ?? config.worker_model ?? client.defaultModel;
}

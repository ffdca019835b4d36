/** What other levers may ask of the gate: whether reads go to a worker, and the worker's model. */
export type { DelegationConfig } from "./config.ts";
export { isDelegating } from "./mode.ts";
export { resolveWorkerModel as workerModel } from "./worker.ts";

/** The model that a client last ran the worker on, which the hook notes for `doctor`. */
import { join } from "node:path";
import type { StateFile } from "../../core/lever.ts";
import { attempt } from "../../lib/errors.ts";
import { readText } from "../../lib/files.ts";
import { shortHash } from "../../lib/text.ts";
import { overwriteState } from "../../store/state.ts";

const MODEL_WIDTH = 200;

export const WORKER_MODEL_FILE: StateFile = { name: /^[a-z-]+\.worker-model$/, start: /^[0-9a-f]{16} .{200}/ };

export function noteWorkerModel(stateDir: string, client: string, configured: string, observed: string): void {
  const text = `${shortHash(configured)} ${observed.slice(0, MODEL_WIDTH).padEnd(MODEL_WIDTH)}`;
  overwriteState(join(stateDir, `${client}.worker-model`), text, WORKER_MODEL_FILE);
}

/** Reads the model that the worker last ran on, or undefined if the configured model has changed since. */
export function readLastWorkerModel(stateDir: string, client: string, configured: string): string | undefined {
  const [hash, observed] = attempt(() => readText(join(stateDir, `${client}.worker-model`), 1024)?.split(" ")) ?? [];
  return hash === shortHash(configured) ? observed : undefined;
}

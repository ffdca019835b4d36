import type { Detected } from "../clients/shared/detect.ts";
import type { Lifecycle } from "../core/lifecycle.ts";
import type { Env } from "../lib/values.ts";
import type { Target } from "./probe.ts";

/** What a probe of this client would run, or why there can be none. */
export function targetFor(client: Lifecycle, detected: Detected | undefined, model: string, env: Env): Target | string {
  const { adapter, driver, executable } = client;
  if (driver && !detected) return `${adapter.name} was not found: there is no ${executable} on PATH`;
  const obstacle = adapter.hooks.redirectObstacle?.(detected?.version);
  if (obstacle || !driver || !detected) return obstacle ?? `${adapter.name} cannot be run from a command line`;
  return { client, driver, detected, model, env };
}

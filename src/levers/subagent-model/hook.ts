import type { Project } from "../../config/project.ts";
import { workerModel } from "../../config/worker.ts";
import type { Call } from "../../core/client.ts";
import type { Fields } from "../../lib/values.ts";
import { type Caller, recordEvent } from "../read-gate/record.ts";

/** Moves a built-in discovery agent from the parent's model to the worker's. A holdout is only logged. */
export function routeDiscovery(call: Call, caller: Caller, project: Project): Fields | undefined {
  if (!project.config.route_explore) return undefined;
  const model = workerModel(caller.client, project.config);
  const moved = caller.client.discovery?.moveTo(model, call.input);
  const reply = caller.group === "holdout" ? undefined : moved;
  recordEvent(project, caller, call, {
    outcome: reply ? "explore_routed" : "audit",
    rule: moved ? "route_explore" : "worker_model_not_alias",
    detail: `${call.tool} Explore model=${model}`,
  });
  return reply;
}

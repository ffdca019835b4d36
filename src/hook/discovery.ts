import type { Adapter, Call } from "../clients/types.ts";
import type { Project } from "../config/project.ts";
import { workerModel } from "../config/worker.ts";
import { recordEvent } from "../reads/record.ts";
import type { Fields } from "../values.ts";

/** Moves a built-in discovery agent from the parent's model to the worker's. */
export function routeDiscovery(call: Call, client: Adapter, project: Project): Fields | undefined {
  if (!project.config.route_explore) return undefined;
  const model = workerModel(client, project.config);
  const reply = client.discovery?.moveTo(model, call.input);
  recordEvent(project, client, call, {
    outcome: reply ? "explore_routed" : "audit",
    rule: reply ? "route_explore" : "worker_model_not_alias",
    detail: `${call.tool} Explore model=${model}`,
  });
  return reply;
}

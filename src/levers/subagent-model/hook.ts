import { findAlias } from "../../core/client.ts";
import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import { workerModel } from "../read-gate/public.ts";
import type { SubagentConfig } from "./config.ts";

export async function moveSubagents(context: HookContext<SubagentConfig>): Promise<Effect | undefined> {
  return context.event.kind === "open"
    ? (await import("./conversation.ts")).setSubagentModel(context)
    : moveExplorer(context);
}

/** Moves the exploring agent to a cheaper model. For a conversation in the holdout, that is only logged. */
function moveExplorer(context: HookContext<SubagentConfig>): Effect | undefined {
  const { event, client, project, isCapped, group } = context;
  if (event.kind !== "tool" || isCapped) return undefined;
  const model = workerModel(client, project.config);
  // The call takes only an alias, and fails on a full id.
  const alias = findAlias(client, model);
  const assigned = group === "holdout" ? undefined : alias;
  context.logOnce({
    outcome: assigned ? "explore_routed" : "audit",
    rule: alias ? "route_explore" : "worker_model_not_alias",
    text: `${event.tool} Explore`,
    details: { model },
  });
  return assigned ? { kind: "assign_model", model: assigned } : undefined;
}

/** Gives a decision's children their task names. Few prompts have any, so this is loaded only for those. */
import { contextAfter } from "../../core/prices.ts";
import { readTail } from "../../store/transcript-tail.ts";
import type { Running } from "./capability.ts";
import type { RoutingContext } from "./context.ts";
import type { RouteDecision } from "./decide.ts";
import { TASK_PREFIX } from "./lever.ts";
import type { Assignment } from "./thread.ts";
import { isWasteful } from "./worth.ts";

/** Assigns the children. An agent that the user asked for is kept, even if it is expected to be wasteful. */
export function assignChildren(
  context: RoutingContext,
  { children }: RouteDecision,
  nonce: string,
  running: Running | undefined,
): Assignment[] {
  const { event, client: router, project } = context;
  const isPlanned = children.some(({ role }) => role !== "agent");
  const last = isPlanned ? readTail(event.transcript, router.hooks.transcript, []).last : undefined;
  const parent = {
    model: running?.model,
    effort: running?.effort,
    contextTokens: last && contextAfter(last),
  };
  return children.map(({ label: _, ...child }, index) => ({
    ...child,
    name: `${TASK_PREFIX}${nonce.slice(0, 8)}_${index + 1}_${child.role}`,
    wasteful: isPlanned && isWasteful(child, parent, router, project.config.prices),
  }));
}

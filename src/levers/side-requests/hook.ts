import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import type { SideRequestsConfig } from "./config.ts";

/**
 * Switches side requests off for one conversation, which is needed only with a holdout. A value that the user chose
 * stays.
 */
export async function switchOff(context: HookContext<SideRequestsConfig>): Promise<Effect | undefined> {
  const { client, project, group, env } = context;
  const controls = group === "gated" ? await client.load.sideRequests?.() : undefined;
  const kinds = controls?.kinds.filter(
    (kind) => kind.variables && project.config.side_requests_off?.includes(kind.id) && !controls.findChoice(kind, env),
  );
  if (!kinds?.length) return undefined;
  return { kind: "set_variables", values: Object.assign({}, ...kinds.map(({ variables }) => variables)) };
}

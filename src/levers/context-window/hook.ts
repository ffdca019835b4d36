/** The lever's hook, which sets a conversation's window and provides the carry-over. */
import { carryOver } from "../../carry-over/hook.ts";
import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import type { WindowConfig } from "./config.ts";
import { listObstacles, readWindow } from "./window.ts";

export async function reactToEvent(context: HookContext<WindowConfig>): Promise<Effect | undefined> {
  const { event, client, project, env, group } = context;
  const window = readWindow(project.config, client);
  if (!window) return undefined;
  if (event.kind !== "open") return carryOver(context);
  const compaction = await client.load.compaction?.();
  if (!compaction?.variable || group === "holdout") return undefined;
  const overrides = compaction.listOverrides(event.cwd, env, event.model);
  const thread = { point: window - compaction.reserve, isByMod: true, model: event.model };
  if (listObstacles(project.config, overrides, thread).length > 0) return undefined;
  return { kind: "set_variables", values: { [compaction.variable]: `${window}` } };
}

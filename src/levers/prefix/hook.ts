import type { Effect } from "../../core/event.ts";
import type { HookContext } from "../../core/lever.ts";
import type { PrefixConfig } from "./config.ts";

export async function deferTools({ client, project, group }: HookContext<PrefixConfig>): Promise<Effect | undefined> {
  const tools = project.config[`deferred_tools_${client.platform}`];
  return tools?.length && group !== "holdout" ? { kind: "defer_tools", tools } : undefined;
}

import { lifecycleNamed } from "../../clients/lifecycles.ts";
import { ROUTERS, routerFor } from "../../clients/routers.ts";
import type { Project } from "../../config/project.ts";
import type { Router } from "../../core/routing.ts";
import { installedClients, openInstallation } from "../../install/installation.ts";
import { attempt, usageError } from "../../lib/errors.ts";

export const CLIENT_FLAG = {
  type: "string",
  valueHint: ROUTERS.map(({ id }) => id).join("|"),
  description: "Default: what is set up, or else on PATH",
} as const;

/** The one that --client names; else those that are set up; else those on PATH; else the first. */
export function routersFor(flag: string | undefined, project: Project): [Router, ...Router[]] {
  if (flag !== undefined) {
    const { adapter } = lifecycleNamed(flag);
    const named = routerFor(adapter);
    if (!named) throw usageError(`${adapter.name} cannot be routed; use --client ${CLIENT_FLAG.valueHint}`);
    return [named];
  }
  const clients = attempt(() => installedClients(openInstallation(project, Bun.env))) ?? [];
  const installed = clients.flatMap(({ adapter }) => routerFor(adapter) ?? []);
  const onPath = ROUTERS.filter(({ id }) => Bun.which(lifecycleNamed(id).executable));
  const [first = ROUTERS[0], ...others] = installed.length > 0 ? installed : onPath;
  return [first, ...others];
}

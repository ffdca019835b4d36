import { installableNamed } from "../../clients/installable.ts";
import { findClient } from "../../clients/shared/detect.ts";
import { HOOK_CLIENTS } from "../../clients/table.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Project } from "../../core/project.ts";
import { installedClients, openInstallation } from "../../install/installation.ts";
import type { Router } from "../../levers/router/context.ts";
import type { Config } from "../../levers/table.ts";
import { usageError } from "../../lib/errors.ts";

export const CLIENT_FLAG = {
  type: "string",
  valueHint: HOOK_CLIENTS.filter(({ load }) => load.routing)
    .map(({ id }) => id)
    .join("|"),
  description: "Default: what is set up, or else on PATH",
} as const;

/**
 * Chooses the routed clients: the one that --client names, or those that are set up, or those on PATH, or else the
 * first.
 */
export async function selectRouters(
  flag: string | undefined,
  project: Project<Config>,
): Promise<[Router, ...Router[]]> {
  const routers = await loadCapabilities(HOOK_CLIENTS, "routing");
  const routerFor = ({ id }: Client): Router | undefined => routers.find((router) => router.id === id);
  if (flag !== undefined) {
    const client = await installableNamed(flag);
    const named = routerFor(client);
    if (!named) throw usageError(`${client.name} cannot be routed; use --client ${CLIENT_FLAG.valueHint}`);
    return [named];
  }
  const clients = await openInstallation(project, Bun.env)
    .then(installedClients)
    .catch(() => []);
  const installed = clients.flatMap((client) => routerFor(client) ?? []);
  const onPath = routers.filter((router) => findClient(router, Bun.env));
  const [first = routers[0], ...others] = installed.length > 0 ? installed : onPath;
  if (!first) throw new Error("no client can be routed");
  return [first, ...others];
}

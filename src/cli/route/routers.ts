import { installableNamed } from "../../clients/installable.ts";
import { findClient } from "../../clients/shared/detect.ts";
import { HOOK_CLIENTS } from "../../clients/table.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Project } from "../../core/project.ts";
import { installedClients, openInstallation } from "../../install/installation.ts";
import type { Router } from "../../levers/router/context.ts";
import type { Config } from "../../levers/table.ts";
import { attempt, usageError } from "../../lib/errors.ts";

const ROUTERS = await loadCapabilities(HOOK_CLIENTS, "routing");

function routerFor({ id }: Client): Router | undefined {
  return ROUTERS.find((router) => router.id === id);
}

export const CLIENT_FLAG = {
  type: "string",
  valueHint: ROUTERS.map(({ id }) => id).join("|"),
  description: "Default: what is set up, or else on PATH",
} as const;

/** The one that --client names; else those that are set up; else those on PATH; else the first. */
export function routersFor(flag: string | undefined, project: Project<Config>): [Router, ...Router[]] {
  if (flag !== undefined) {
    const client = installableNamed(flag);
    const named = routerFor(client);
    if (!named) throw usageError(`${client.name} cannot be routed; use --client ${CLIENT_FLAG.valueHint}`);
    return [named];
  }
  const clients = attempt(() => installedClients(openInstallation(project, Bun.env))) ?? [];
  const installed = clients.flatMap((client) => routerFor(client) ?? []);
  const onPath = ROUTERS.filter((router) => findClient(router, Bun.env));
  const [first = ROUTERS[0], ...others] = installed.length > 0 ? installed : onPath;
  if (!first) throw new Error("no client can be routed");
  return [first, ...others];
}

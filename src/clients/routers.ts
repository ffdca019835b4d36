import type { Adapter } from "../core/client.ts";
import type { Router } from "../core/routing.ts";
import { claudeRouter } from "./claude/router.ts";
import { codexRouter } from "./codex/router.ts";

export const ROUTERS: [Router, ...Router[]] = [claudeRouter, codexRouter];

/** Undefined for a client that cannot be routed. */
export function routerFor(client: Adapter): Router | undefined {
  return ROUTERS.find(({ adapter }) => adapter === client);
}

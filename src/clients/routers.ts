import type { Router } from "../routing/router.ts";
import { claudeRouter } from "./claude/router.ts";
import { codexRouter } from "./codex/router.ts";
import type { Adapter } from "./types.ts";

export const ROUTERS: [Router, ...Router[]] = [claudeRouter, codexRouter];

/** Undefined for a client that cannot be routed. */
export function routerFor(client: Adapter): Router | undefined {
  return ROUTERS.find(({ adapter }) => adapter === client);
}

/** The router's state in a repository, for `route status`, `cleanup` and `update`. */
import { readdirSync } from "node:fs";
import type { Project } from "../../core/project.ts";
import { attempt } from "../../lib/errors.ts";
import type { Pair } from "./capability.ts";
import type { RouterConfig } from "./config.ts";
import { dropThread, locateThread, readPin, writePin } from "./store.ts";
import type { Route } from "./terms.ts";
import { type CounterName, listOpenAssignments, type RouterState, readThread } from "./thread.ts";

export interface ThreadStatus extends Partial<Record<CounterName, number>> {
  /** The hash of the conversation's id, as in the log. */
  id: string;
  pin: Pair | undefined;
  last_route: Route | undefined;
  open_assignments: string[];
}

export interface Dropped {
  threads: number;
  pins: number;
}

export function listThreads({ stateDir = "", config }: Project<RouterConfig>): ThreadStatus[] {
  return [...new Set([...listStoredIds(stateDir, "route"), ...listStoredIds(stateDir, "pin")])].flatMap((id) => {
    const thread = readThread(locateThread(stateDir, id), config.routing.state_ttl_minutes);
    const pin = readPin(stateDir, id);
    const open = thread ? listOpenAssignments(thread).map(({ name }) => name) : [];
    return thread || pin
      ? [{ id, pin, last_route: thread?.lastRoute, ...thread?.counters, open_assignments: open }]
      : [];
  });
}

/** Drops every pin, and the state of every thread except the live ones that `keeps` accepts. */
export function dropState(
  { stateDir = "", config }: Project<RouterConfig>,
  keeps?: (thread: RouterState) => boolean,
): Dropped {
  const pins = listStoredIds(stateDir, "pin");
  for (const id of pins) writePin(stateDir, id, undefined);
  const threads = listStoredIds(stateDir, "route").filter((id) => {
    const thread = keeps && readThread(locateThread(stateDir, id), config.routing.state_ttl_minutes);
    return !(thread && keeps(thread));
  });
  for (const id of threads) dropThread(stateDir, id);
  return { threads: threads.length, pins: pins.length };
}

function listStoredIds(stateDir: string, ending: "route" | "pin"): string[] {
  const names = attempt(() => readdirSync(stateDir).sort()) ?? [];
  return names.flatMap((name) => name.match(new RegExp(`^([0-9a-f]{16})\\.${ending}$`))?.[1] ?? []);
}

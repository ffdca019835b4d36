/** The clients that `setup` can install for, with their settings and agents loaded. */
import { type Installable, loadCapabilities } from "../core/client.ts";
import { usageError } from "../lib/errors.ts";
import { CLIENT_IDS, findHookClient, HOOK_CLIENTS } from "./table.ts";

export const INSTALLABLE: Installable[] = await loadCapabilities(HOOK_CLIENTS, "settings", "agents");

export function installableNamed(name: string): Installable {
  const client = INSTALLABLE.find(({ id }) => id === findHookClient(name)?.id);
  if (!client) throw usageError(`unknown client ${name}; use one of ${CLIENT_IDS.join(", ")}`);
  return client;
}

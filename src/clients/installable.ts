/** The clients that `setup` can install for, with their settings and agents loaded. */
import { type Installable, loadCapabilities } from "../core/client.ts";
import { usageError } from "../lib/errors.ts";
import { CLIENT_IDS, findHookClient, HOOK_CLIENTS } from "./table.ts";

let loading: Promise<Installable[]> | undefined;

/** Every call gives the same objects, so clients can be compared by identity. */
export function loadInstallable(): Promise<Installable[]> {
  loading ??= loadCapabilities(HOOK_CLIENTS, "settings", "agents");
  return loading;
}

export function findInstallable(installable: Installable[], name: string): Installable {
  const client = installable.find(({ id }) => id === findHookClient(name)?.id);
  if (!client) throw usageError(`unknown client ${name}; use one of ${CLIENT_IDS.join(", ")}`);
  return client;
}

export async function installableNamed(name: string): Promise<Installable> {
  return findInstallable(await loadInstallable(), name);
}

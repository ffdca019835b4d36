/** The clients that `setup` can install for, with their settings and agents loaded. */
import { type Configurable, hasHooks, type Installable, loadCapabilities } from "../core/client.ts";
import { usageError } from "../lib/errors.ts";
import { CONFIGURABLE_CLIENTS, findHookClient, HOOK_CLIENTS } from "./table.ts";

let loading: Promise<Installable[]> | undefined;

/** Every call gives the same objects, so clients can be compared by identity. */
export function loadInstallable(): Promise<Installable[]> {
  loading ??= loadCapabilities(HOOK_CLIENTS, "settings", "agents");
  return loading;
}

/** Loads the installable clients, followed by the clients that have only settings. */
export async function loadConfigurable(): Promise<Configurable[]> {
  return [...(await loadInstallable()), ...CONFIGURABLE_CLIENTS.filter((client) => !hasHooks(client))];
}

export function findInstallable<Known extends Configurable>(known: Known[], name: string): Known {
  const wanted = findHookClient(name)?.id ?? name.toLowerCase();
  const client = known.find(({ id }) => id === wanted);
  if (client) return client;
  const other = CONFIGURABLE_CLIENTS.find(({ id }) => id === wanted);
  if (other) throw usageError(describeMissingHooks(other));
  throw usageError(`unknown client ${name}; use one of ${[...new Set(known.map(({ id }) => id))].join(", ")}`);
}

export async function installableNamed(name: string): Promise<Installable> {
  return findInstallable(await loadInstallable(), name);
}

export function describeMissingHooks({ name }: Configurable): string {
  return `${name} gets no hook from us. To change its settings, run: token-optimizer optimize`;
}

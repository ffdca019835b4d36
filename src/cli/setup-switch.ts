/** `setup` with only the flag of an offered lever, as in `--statusline on`. It adds or takes out that lever and nothing else. */
import type { Plan } from "../changes/plan.ts";
import type { Installable } from "../core/client.ts";
import { type Installation, installedClients, type LeverInstaller } from "../install/installation.ts";
import { planOptimize, planUndo } from "../install/optimize.ts";
import { findProfile } from "../install/profiles.ts";
import { planSetup } from "../install/setup.ts";
import { LEVERS } from "../levers/table.ts";
import type { Fields } from "../lib/values.ts";

/** The offered lever that all of these values belong to. */
export function findSwitchedLever({ installers, project }: Installation, settings: Fields): LeverInstaller | undefined {
  const keys = Object.keys(settings);
  if (project.scope !== "user" || keys.length === 0) return undefined;
  return installers.find(
    ({ lever, flags = {} }) =>
      findOffer(lever) && keys.every((given) => Object.values(flags).some(({ key }) => key === given)),
  );
}

/** Where `setup` has installed everything, the values go into the config. Elsewhere they are applied as by `optimize`. */
export function planSwitch(
  installation: Installation,
  { lever, offer }: LeverInstaller,
  clients: Installable[],
  settings: Fields,
): Plan {
  const able = clients.filter((client) => offer?.([client], "user"));
  const installed = installedClients(installation);
  const whole = able.filter((client) => installed.includes(client) && !findProfile(installation, client)?.only_levers);
  const planForWhole = (): Plan => planSetup(installation, ...whole.map((client) => ({ client, settings })));
  if (!Bun.deepEquals(settings, offer?.(able, "user")?.values)) {
    const isApplied = installation.record.levers.some((entry) => entry.lever === lever);
    return isApplied || whole.length === 0 ? planUndo(installation, (id) => id === lever) : planForWhole();
  }
  if (whole.length === able.length) return planForWhole();
  const choices = able.map(({ id }) => ({ lever, client: id, change: findOffer(lever) ?? lever, values: settings }));
  return planOptimize(installation, { choices, named: [lever] });
}

function findOffer(lever: string): string | undefined {
  return LEVERS.find(({ id }) => id === lever)?.offeredAs;
}

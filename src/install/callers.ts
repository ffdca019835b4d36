/** Which clients run our binary. A client that has only settings of ours does not. */
import type { Installable } from "../core/client.ts";
import { asText, dig } from "../lib/values.ts";
import { AppliedRecord } from "./applied-record.ts";
import { type Installation, installedClients, listTriggers, wantsOwnFiles } from "./installation.ts";

/**
 * Lists the clients that will have a hook, a mod or a setting that runs our binary, once the drafted plan is applied.
 */
export function listBinaryCallers(installation: Installation): Installable[] {
  const config = new AppliedRecord(installation).readConfig();
  const commands = installation.record.settings.filter(({ value }) =>
    asText(dig(value, "command"))?.includes("token-optimizer"),
  );
  return installedClients(installation).filter(
    (client) =>
      listTriggers(installation, client, config).length > 0 ||
      wantsOwnFiles(installation, client, config) ||
      commands.some((setting) => setting.client === client.id),
  );
}

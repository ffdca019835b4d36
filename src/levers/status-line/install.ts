import { buildBinaryCommand } from "../../changes/hook-entries.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Installer } from "../../core/desired.ts";
import { usageError } from "../../lib/errors.ts";
import { REFRESH_SECONDS, STATUS_LINE_CALL } from "./command.ts";
import { type StatusLineConfig, SWITCH } from "./config.ts";

const VALUE = { type: "command", command: buildBinaryCommand(STATUS_LINE_CALL), refreshInterval: REFRESH_SECONDS };

/** The status line is installed for the user only. In a repository's settings it would replace every teammate's own. */
export async function loadStatusLineInstaller(allClients: Client[]): Promise<Installer<StatusLineConfig>> {
  const able = await loadCapabilities(allClients, "statusLine");
  const names = able.map(({ name }) => name).join(" and ");
  const hasStatusLine = ({ load }: Client): boolean => load.statusLine !== undefined;
  return {
    flags: {
      statusline: {
        key: "statusline",
        choices: SWITCH,
        valueHint: SWITCH.join("|"),
        description: `Cost, context and cache under the prompt of ${names}, with --scope user. A status line of your own stays`,
      },
    },
    checkFlags({ statusline }, clients, scope) {
      if (statusline !== "on") return;
      if (scope !== "user") throw usageError("a status line is each person's own, so --statusline needs --scope user");
      if (!clients.some(hasStatusLine)) throw usageError(`--statusline works only with ${names}`);
    },
    offer: (clients, scope) =>
      scope === "user" && clients.some(hasStatusLine)
        ? {
            question: "Show each conversation's cost and cache under the prompt? A status line of your own stays.",
            values: { statusline: "on" },
          }
        : undefined,
    // If the user has their own status line, the mod shows our row beside it.
    needsMod({ statusline }, profile) {
      const command = profile && able.find(({ id }) => id === profile.client.id)?.statusLine.findCommand?.(profile.env);
      return statusline === "on" && command !== undefined && !command.includes(STATUS_LINE_CALL);
    },
    settings({ client, config, env, installScope }) {
      const file = able.find(({ id }) => id === client.id)?.statusLine.findUserSettings(env);
      if (!file || installScope !== "user") return [];
      const value = config.statusline === "on" ? VALUE : undefined;
      return [{ file, path: ["statusLine"], value, owner: "statusline", client: client.id }];
    },
  };
}

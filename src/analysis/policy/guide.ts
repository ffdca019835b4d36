/** The page that goes with a policy's files: what they do, where they go on each system, and how to take them out. */
import type { Installable } from "../../core/client.ts";
import { estimatedUsd } from "../../core/figure.ts";
import { ORGANISATION_FOLDERS, SYSTEMS, type System } from "../../core/organisation.ts";
import { ORGANISATION_PART, type PolicyLever, type TeamPolicy } from "../../install/policy.ts";

export const DELIVERY_WORDS: Record<PolicyLever["delivery"], string> = {
  enforced: "enforced",
  default: "a default",
  plugin: "a default, by the plugin",
};
const SYSTEM_NAMES: Record<System, string> = { linux: "Linux", macos: "macOS", windows: "Windows" };

export function writeGuide(
  { levers, system, holdout, pluginClients, clients: ids }: TeamPolicy,
  clients: Installable[],
): string {
  const used = clients.filter(({ id }) => ids.includes(id));
  const nameClient = (client: string): string => clients.find(({ id }) => id === client)?.name ?? client;
  const places = [
    ...used.map(({ id, settings }) => ({ part: id, folders: settings.policy?.folders })),
    { part: ORGANISATION_PART, folders: ORGANISATION_FOLDERS },
  ];
  const paragraphs = [
    "# A policy from token-optimizer",
    levers.length > 0 &&
      drawTable(
        ["Client", "Change", "How", "Predicted saving a month"],
        levers.map(({ entry, delivery }) => [
          nameClient(entry.client),
          entry.change,
          DELIVERY_WORDS[delivery],
          `${estimatedUsd(entry.predicted?.usd_per_month.expected)}`,
        ]),
      ),
    holdout > 0 && `The plugin leaves ${holdout}% of conversations alone, for comparison. A setting reaches them all.`,
    "## Install",
    "Copy each folder's contents to every machine, so that everybody can read them and only an administrator can write them.",
    drawTable(
      ["Folder", ...SYSTEMS.map((one) => SYSTEM_NAMES[one])],
      places.map(({ part, folders }) => [`\`${part}/\``, ...SYSTEMS.map((one) => `\`${folders?.[one]}\``)]),
    ),
    "Do not overwrite a file that machines have already. Pass it to `token-optimizer policy --into`, and install the result.",
    pluginClients.length > 0 &&
      `The settings name the plugin's folder on ${SYSTEM_NAMES[system]}. For another system, write a second folder with \`--system\`.`,
    "Install the `token-optimizer` binary on everybody's PATH. Without it the settings still apply, but the plugin and the hooks do nothing, and nothing is carried over a compaction.",
    ...used.map(({ settings }) => settings.policy?.advice),
    "On a machine, `token-optimizer doctor` then shows whether each change is in effect. New sessions get them.",
    "## Remove",
    "Run `token-optimizer policy --out THIS_FOLDER --undo`. A file that was yours is then as it was: install it again. Delete from the machines the files that it lists as deleted.",
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

function drawTable(titles: string[], rows: string[][]): string {
  return [titles, titles.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DATA_DIR } from "../core/project.ts";
import { findUserScope } from "../core/user-scope.ts";
import { planRemove } from "../install/remove.ts";
import { historyPath } from "../ledger/history/database.ts";
import { attempt } from "../lib/errors.ts";
import { findReadingsFolder } from "../store/limit-readings.ts";
import { MANIFEST } from "../store/record-files.ts";
import { defineCommand, FLAGS, PLAN_FLAGS } from "./command.ts";
import { isInHomeFolder, openCurrentInstallation, parseClients } from "./context.ts";
import { applyWithConsent } from "./plan.ts";

export const removeCommand = defineCommand({
  name: "remove",
  description: "Take out what setup installed and you have not edited, for some clients or for all",
  example: "remove --client codex --dry-run",
  args: {
    scope: FLAGS.scope,
    client: FLAGS.clients,
    purge: { type: "boolean", description: "Delete the decision log too" },
    ...PLAN_FLAGS,
  },
  async run(args, repeated) {
    // The default scope is the repository, so that running `remove` in one never removes the user-wide install.
    const installation = await openCurrentInstallation(args.scope ?? (isInHomeFolder() ? undefined : "repo"));
    const { scope } = installation.project;
    const plan = planRemove(installation, {
      clients: parseClients(repeated.client, installation.configurable),
      purge: args.purge,
    });
    if (scope === "repo" && findUserScope(Bun.env)?.isRecorded) {
      plan.notes.push(
        "Your user-wide install covers this repository too. To remove it, run: token-optimizer remove --scope user",
      );
    }
    await applyWithConsent(plan, args, { scope }, () => {
      if (scope === "user") return describeHistoryLeft();
      const left =
        attempt(() => readdirSync(join(plan.root, DATA_DIR)))
          ?.filter((name) => name !== ".gitignore")
          .sort() ?? [];
      const uninstalled = !left.some((name) => `${DATA_DIR}/${name}` === MANIFEST);
      return left.length > 0 && uninstalled ? [`Retained ${DATA_DIR}/, which still holds: ${left.join(", ")}`] : [];
    });
    return 0;
  },
});

/** The history may be all that is left of old conversations, so not even --purge deletes it. */
function describeHistoryLeft(): string[] {
  const path = historyPath(Bun.env);
  const folder = findReadingsFolder(Bun.env);
  return [
    ...(existsSync(path) ? [`The history of your spend stays in ${path}. To erase it, delete that file.`] : []),
    ...(existsSync(folder)
      ? [`The readings of your limits stay in ${folder}. To erase them, delete that folder.`]
      : []),
  ];
}

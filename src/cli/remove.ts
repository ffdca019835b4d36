import { readdirSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST } from "../changes/manifest.ts";
import { loadInstallable } from "../clients/installable.ts";
import { DATA_DIR } from "../core/project.ts";
import { planRemove } from "../install/remove.ts";
import { attempt } from "../lib/errors.ts";
import { defineCommand, FLAGS, PLAN_FLAGS } from "./command.ts";
import { here, parseClients } from "./context.ts";
import { carryOut } from "./plan.ts";

export const removeCommand = defineCommand({
  name: "remove",
  description: "Take out what setup installed and you have not edited, for some clients or for all",
  example: "remove --client codex --dry-run",
  args: {
    client: FLAGS.clients,
    purge: { type: "boolean", description: "Delete the decision log too" },
    ...PLAN_FLAGS,
  },
  async run(args, repeated) {
    const clients = parseClients(repeated.client, await loadInstallable());
    const plan = planRemove(await here(), { clients, purge: args.purge });
    await carryOut(plan, args, {}, () => {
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

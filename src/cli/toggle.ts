import { CONFIG_FILE } from "../core/project.ts";
import { listBinaryCallers } from "../install/callers.ts";
import { planToggle } from "../install/setup.ts";
import { type Command, defineCommand, FLAGS, PLAN_FLAGS } from "./command.ts";
import { openCurrentInstallation, selectClients } from "./context.ts";
import { applyWithConsent } from "./plan.ts";

export const disableCommand = toggle(
  "disable",
  "Switch the hook and our instruction blocks off, and leave them installed",
);
export const enableCommand = toggle("enable", "Switch them back on");

function toggle(name: "disable" | "enable", description: string): Command {
  return defineCommand({
    name,
    description,
    example: name,
    args: { scope: FLAGS.scope, client: FLAGS.clients, ...PLAN_FLAGS },
    async run(args, repeated) {
      const enabled = name === "enable";
      const installation = await openCurrentInstallation(args.scope);
      const named = selectClients(repeated.client, installation);
      const plan = planToggle(installation, enabled);
      const { scope } = installation.project;
      if (scope === "user") {
        plan.notes.push(
          `This is the user-wide switch. A repository's own install has its own, and any other can opt out with enabled: false in its ${CONFIG_FILE}.`,
        );
      }
      if (!enabled && args.client !== undefined && args.client.toLowerCase() !== "all") {
        const ids = named.map(({ id }) => id).join(",");
        plan.notes.push(
          `To stop only ${named.length > 1 ? "some clients" : "one client"}, run: token-optimizer remove --client ${ids}${scope === "user" ? " --scope user" : ""}`,
        );
      }
      if (!enabled) plan.notes.push("disableAllHooks was not touched: it would stop other tools' hooks too.");
      const callsBinary = enabled && listBinaryCallers(installation).length > 0;
      await applyWithConsent(plan, { ...args, isConfirmed: true, callsBinary }, { scope, enabled });
      return 0;
    },
  });
}

import { lifecycleNamed } from "../clients/lifecycles.ts";
import { planToggle } from "../install/toggle.ts";
import { type Command, defineCommand, FLAGS, PLAN_FLAGS } from "./command.ts";
import { here } from "./context.ts";
import { carryOut } from "./plan.ts";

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
    args: { client: FLAGS.client, ...PLAN_FLAGS },
    async run(args) {
      const enabled = name === "enable";
      const plan = planToggle(here(), enabled);
      if (args.client !== undefined && !enabled) {
        const { id } = lifecycleNamed(args.client).adapter;
        plan.notes.push(`To stop only one client, run: token-optimizer remove --client ${id}`);
      }
      if (!enabled) plan.notes.push("disableAllHooks was not touched: it would stop other tools' hooks too.");
      await carryOut(plan, { ...args, yes: true }, { enabled });
      return 0;
    },
  });
}

import { DEFAULT_CLIENT } from "../../clients/table.ts";
import { decisionsSection, summariseDecisions } from "../../levers/read-gate/decisions.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { heading, printJson, say } from "../output.ts";
import { printBlocks } from "../page.ts";
import { playDemo } from "./gate.ts";

export const demoCommand = defineCommand({
  name: "demo",
  description: "Run the real hook on a sample repository. Needs no client and leaves nothing behind",
  example: "demo",
  args: { json: FLAGS.json },
  async run(args) {
    const { log, ...played } = await playDemo();
    const demo = { ...played, report: summariseDecisions(log) };
    if (args.json) {
      printJson(demo);
      return 0;
    }
    say(`A sample repository, set up for ${DEFAULT_CLIENT.name}, with the cost gate off.`);
    for (const [index, { story, path, decision, reason }] of demo.steps.entries()) {
      heading(`${index + 1}. ${story}`);
      say(`   Read ${path}: ${decision}${reason ? ". The model is told:" : ""}`, reason ? "yellow" : "green");
      for (const line of reason?.split("\n") ?? []) say(`   | ${line}`);
    }
    heading("token-optimizer report");
    printBlocks(decisionsSection(demo.report, demo.root));
    return 0;
  },
});

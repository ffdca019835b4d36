import { buildAppliedSection } from "../../analysis/applied/section.ts";
import { buildPlanSection } from "../../analysis/forecast/plan-sections.ts";
import { buildOpeningSections } from "../../analysis/report/opening.ts";
import { DEFAULT_CLIENT } from "../../clients/table.ts";
import { buildDecisionsSection, summariseDecisions } from "../../levers/read-gate/decisions.ts";
import { listBlocks, text } from "../../view/page.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { printHeading, printJson, printParagraph, say } from "../output.ts";
import { printBlocks, printSections } from "../page.ts";
import { playDemo } from "./gate.ts";
import type { Loop } from "./loop.ts";
import { playLoop, WITHOUT } from "./loop.ts";

export const demoCommand = defineCommand({
  name: "demo",
  description:
    "Go from a made-up bill to a checked saving, then run the real hook. Needs no client and leaves nothing behind",
  example: "demo",
  args: { json: FLAGS.json },
  async run(args) {
    const [loop, { log, ...played }] = await Promise.all([playLoop(), playDemo()]);
    const demo = { loop, ...played, report: summariseDecisions(log) };
    if (args.json) {
      printJson(demo);
      return 0;
    }
    printLoop(loop);
    printHeading("One more lever, at work: the read gate");
    say(`A sample repository, set up for ${DEFAULT_CLIENT.name}, with the cost gate off.`);
    for (const [index, { story, path, decision, reason }] of demo.steps.entries()) {
      printHeading(`${index + 1}. ${story}`);
      say(`   Read ${path}: ${decision}${reason ? ". The model is told:" : ""}`, reason ? "yellow" : "green");
      for (const line of reason?.split("\n") ?? []) say(`   | ${line}`);
    }
    printHeading("token-optimizer report");
    printBlocks(buildDecisionsSection(demo.report, demo.root));
    return 0;
  },
});

function printLoop({ see, choose, change, check = [] }: Loop): void {
  printParagraph(
    `The conversations are made up, for a user of ${DEFAULT_CLIENT.name} with an API key. The commands are real, and run in a scratch home.`,
  );
  const plan = buildPlanSection(choose, true).blocks;
  const settings = Object.entries(change).map(([key, value]) => text(`  ${key}: ${value}`));
  printSections([
    { title: "See: token-optimizer report", blocks: buildOpeningSections(see, "").flatMap(listBlocks) },
    { title: `Choose: token-optimizer forecast ${WITHOUT.join(" ")}`, blocks: plan },
    {
      title: `Change: token-optimizer optimize ${WITHOUT.join(" ")}`,
      blocks: [
        text("It sets these in your config, and the client's settings follow. --undo takes them back."),
        ...settings,
      ],
    },
    {
      title: "Check: token-optimizer report, after as many conversations again",
      blocks: buildAppliedSection(check).blocks,
    },
  ]);
}

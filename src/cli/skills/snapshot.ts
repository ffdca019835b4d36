import { join, relative, resolve } from "node:path";
import { plural } from "../../lib/text.ts";
import { BASELINE, BASELINE_FILE, buildBaseline, sumTax } from "../../skills/baseline.ts";
import { describeCounting, presentTokens } from "../../skills/pages/parts.ts";
import { scanPaths } from "../../skills/scan.ts";
import { writeStored } from "../../skills/store.ts";
import { defineCommand } from "../command.ts";
import { printJson, say } from "../output.ts";
import { defineOutputFlags, openContextFromArgs } from "./options.ts";

export const snapshotCommand = defineCommand({
  name: "skills snapshot",
  description: "Record today's counts as the baseline for skills diff",
  example: "skills snapshot path/to/skills",
  args: defineOutputFlags(BASELINE_FILE),
  takesFiles: true,
  async run(args) {
    const context = await openContextFromArgs(args);
    const result = await scanPaths(context, args._, Boolean(args.exact));
    const baseline = buildBaseline(
      result,
      args._.map((path) => relative(context.root, resolve(path)) || "."),
    );
    const path = args.output || join(context.root, BASELINE_FILE);
    writeStored(path, BASELINE, baseline);
    if (args.json) {
      printJson({ path, counting: result.counting, tax_tokens: sumTax(baseline), ...baseline });
    } else {
      say(
        `Wrote ${path}: ${plural(result.skills.length, "skill")}, and an always-on tax of ${presentTokens(sumTax(baseline))} tokens.`,
      );
      say(`Counts: ${describeCounting(result.counting)}.`, "dim");
    }
    return 0;
  },
});

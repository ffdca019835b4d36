import { join, relative, resolve } from "node:path";
import { BASELINE, BASELINE_FILE, baselineOf, taxOf } from "../../levers/prefix/skills/baseline.ts";
import { survey } from "../../levers/prefix/skills/context.ts";
import { openCounter } from "../../levers/prefix/skills/counter.ts";
import { countingWords, tokens } from "../../levers/prefix/skills/pages/parts.ts";
import { scan } from "../../levers/prefix/skills/scan.ts";
import { writeStored } from "../../levers/prefix/skills/store.ts";
import { plural } from "../../lib/text.ts";
import { defineCommand } from "../command.ts";
import { printJson, say } from "../output.ts";
import { contextOf, outputFlags } from "./options.ts";

export const snapshotCommand = defineCommand({
  name: "skills snapshot",
  description: "Record today's counts as the baseline for skills diff",
  example: "skills snapshot path/to/skills",
  args: outputFlags(BASELINE_FILE),
  takesFiles: true,
  async run(args) {
    const context = await contextOf(args);
    const result = await scan(survey(context, args._), await openCounter(context, Boolean(args.exact)));
    const baseline = baselineOf(
      result,
      args._.map((path) => relative(context.root, resolve(path)) || "."),
    );
    const path = args.output || join(context.root, BASELINE_FILE);
    writeStored(path, BASELINE, baseline);
    if (args.json) {
      printJson({ path, counting: result.counting, tax_tokens: taxOf(baseline), ...baseline });
    } else {
      say(
        `Wrote ${path}: ${plural(result.skills.length, "skill")}, and an always-on tax of ${tokens(taxOf(baseline))} tokens.`,
      );
      say(`Counts: ${countingWords(result.counting)}.`, "dim");
    }
    return 0;
  },
});

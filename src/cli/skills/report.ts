import { survey } from "../../levers/prefix/skills/context.ts";
import { openCounter } from "../../levers/prefix/skills/counter.ts";
import { reportPage } from "../../levers/prefix/skills/pages/scan.ts";
import { scan } from "../../levers/prefix/skills/scan.ts";
import { UserError } from "../../lib/errors.ts";
import { statsOf } from "../../lib/walk.ts";
import { resolveWritable } from "../../lib/write.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output.ts";
import { savePage } from "../page.ts";
import { contextOf, outputFlags } from "./options.ts";

const DEFAULT_FILE = "skills-report.html";

export const reportCommand = defineCommand({
  name: "skills report",
  description: "Write the scan and every audit as one self-contained HTML page",
  example: "skills report -o skills.html",
  args: outputFlags(DEFAULT_FILE),
  takesFiles: true,
  async run(args) {
    const context = await contextOf(args);
    const file = args.output || (args.json ? undefined : DEFAULT_FILE);
    const target = file && resolveWritable(file);
    if (target && statsOf(target)?.size && !/\.html?$/i.test(target)) {
      throw new UserError(`${file} exists and is not an .html file, so it was left as it is`);
    }
    const result = await scan(survey(context, args._), await openCounter(context, Boolean(args.exact)));
    if (file) savePage(file, reportPage(result));
    if (args.json) printJson(result);
    return 0;
  },
});

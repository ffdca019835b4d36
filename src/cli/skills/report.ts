import { UserError } from "../../lib/errors.ts";
import { statPath } from "../../lib/walk.ts";
import { resolveWritable } from "../../lib/write.ts";
import { buildScanReportPage } from "../../skills/pages/scan.ts";
import { scanPaths } from "../../skills/scan.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output.ts";
import { savePage } from "../page.ts";
import { defineOutputFlags, openContextFromArgs } from "./options.ts";

const DEFAULT_FILE = "skills-report.html";

export const reportCommand = defineCommand({
  name: "skills report",
  description: "Write the scan and every audit as one self-contained HTML page",
  example: "skills report -o skills.html",
  args: defineOutputFlags(DEFAULT_FILE),
  takesFiles: true,
  async run(args) {
    const context = await openContextFromArgs(args);
    const file = args.output || (args.json ? undefined : DEFAULT_FILE);
    const target = file && resolveWritable(file);
    if (target && statPath(target)?.size && !/\.html?$/i.test(target)) {
      throw new UserError(`${file} exists and is not an .html file, so it was left as it is`);
    }
    const result = await scanPaths(context, args._, Boolean(args.exact));
    if (file) savePage(file, buildScanReportPage(result));
    if (args.json) printJson(result);
    return 0;
  },
});

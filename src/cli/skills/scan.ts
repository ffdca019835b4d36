import { buildScanPage } from "../../skills/pages/scan.ts";
import { scanPaths } from "../../skills/scan.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output.ts";
import { printPage } from "../page.ts";
import { AUDIT_FLAGS, openContextFromArgs, PATHS } from "./options.ts";

export const scanCommand = defineCommand({
  name: "skills scan",
  description: "Rank every skill by what it adds to each request, beside the other always-on text",
  example: "skills scan --sessions 400 --model sonnet",
  args: { ...PATHS, ...AUDIT_FLAGS },
  takesFiles: true,
  async run(args) {
    const context = await openContextFromArgs(args);
    const result = await scanPaths(context, args._, Boolean(args.exact));
    if (args.json) printJson(result);
    else printPage(buildScanPage(result));
    return 0;
  },
});

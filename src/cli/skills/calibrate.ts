import { measured } from "../../core/figure.ts";
import { grouped, percent } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { calibrate } from "../../skills/calibrate.ts";
import { surveySkills } from "../../skills/context.ts";
import { defineCommand, FLAGS } from "../command.ts";
import { printJson, printLabelled, say } from "../output.ts";
import { COMMON_FLAGS, openContextFromArgs, PATHS, parseAmount } from "./options.ts";
import { openSaved, USER_FLAG } from "./saved.ts";

export const calibrateCommand = defineCommand({
  name: "skills calibrate",
  description: "Send your skills to the provider's count_tokens, with your key, and correct the offline estimate by it",
  example: "skills calibrate --model opus",
  args: {
    ...PATHS,
    limit: {
      type: "string",
      valueHint: "n",
      default: "50",
      description: "How many skills to send at most",
    },
    ...USER_FLAG,
    "dry-run": { ...FLAGS["dry-run"], description: "Measure, and save nothing" },
    ...COMMON_FLAGS,
  },
  takesFiles: true,
  async run(args) {
    const context = await openContextFromArgs(args);
    const { path, earlier, save } = openSaved(context, args.user);
    const result = await calibrate(surveySkills(context, args._), parseAmount("--limit", args.limit, 1));
    const saved = !args["dry-run"];
    if (saved) save({ ...earlier, calibration: { ...earlier.calibration, [result.tokenizer]: result.factor } });
    if (args.json) {
      printJson({ ...result, path, saved });
      return 0;
    }
    say(`${plural(result.skills, "skill")} on ${result.model}, tokenizer ${result.tokenizer}`, "bold");
    printLabelled("Estimated", `~${grouped(result.estimated_tokens)} tokens`);
    printLabelled("Measured", `${grouped(result.measured_tokens)} tokens`);
    printLabelled("Factor", result.factor);
    printLabelled(
      "Median error",
      `${measured(result.error_before, percent)} before, ${measured(result.error_after, percent)} after, on these same skills`,
    );
    say(saved ? `Saved in ${path}` : "Nothing was saved.");
    return 0;
  },
});

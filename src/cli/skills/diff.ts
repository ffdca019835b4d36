import { join, resolve } from "node:path";
import { estimatedUsd } from "../../core/figure.ts";
import { tokenizerOf } from "../../core/tokens/tokenizers.ts";
import { UserError, usageError } from "../../lib/errors.ts";
import { dayOf } from "../../lib/local-time.ts";
import { BASELINE, BASELINE_FILE, buildBaseline, compareBaselines, type Difference } from "../../skills/baseline.ts";
import { surveySkills } from "../../skills/context.ts";
import { computeTierRates, priceTokens } from "../../skills/cost.ts";
import { openCounter } from "../../skills/counter.ts";
import { describeCounting, formatSigned, presentTokens } from "../../skills/pages/parts.ts";
import { explainWithholding } from "../../skills/privacy.ts";
import { scanSkills } from "../../skills/scan.ts";
import { readStored } from "../../skills/store.ts";
import { type Section, text } from "../../view/page.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output.ts";
import { printPage } from "../page.ts";
import { AUDIT_FLAGS, openContextFromArgs, PATHS } from "./options.ts";

export const diffCommand = defineCommand({
  name: "skills diff",
  description: "Show what has changed since the baseline",
  example: "skills diff --strict",
  args: {
    ...PATHS,
    strict: { type: "boolean", description: "Exit 1 if the always-on tax grew" },
    baseline: { type: "string", valueHint: "file", description: `The baseline, in place of ${BASELINE_FILE}` },
    ...AUDIT_FLAGS,
  },
  takesFiles: true,
  async run(args) {
    const context = await openContextFromArgs(args);
    const path = args.baseline || join(context.root, BASELINE_FILE);
    const before = readStored(path, BASELINE);
    if (!before)
      throw new UserError(`there is no baseline at ${path}; record one with: token-optimizer skills snapshot`);
    if (before.exact !== Boolean(args.exact)) {
      throw usageError(
        `the baseline was recorded ${before.exact ? "with" : "without"} --exact, so compare the same way, or record it again`,
      );
    }
    // Both sides are counted alike, so that another model or a calibration does not show as a change.
    const calibration = { [tokenizerOf(before.model).tokenizer]: before.factor };
    const counter = await openCounter(
      { ...context, model: { value: before.model, source: path }, calibration },
      before.exact,
    );
    const paths = args._.length > 0 ? args._ : before.paths.map((one) => resolve(context.root, one));
    for (const named of args._.length > 0 ? [] : paths) {
      const why = explainWithholding(context, named, context.root);
      if (why) throw new UserError(`a path in ${path} ${why}`);
    }
    const difference = compareBaselines(
      before,
      buildBaseline(await scanSkills(surveySkills(context, paths), counter), paths),
    );
    const usd = priceTokens(difference.tax_delta, computeTierRates(context).t1);

    if (args.json) printJson({ counting: counter.counting, ...difference, tax_delta_monthly_usd: usd });
    else {
      const subtitle = `since ${dayOf(Date.parse(before.at))}, ${describeCounting(counter.counting)}`;
      printPage({ title: "Skill changes", subtitle, sections: [buildChangesSection(difference, usd)] });
    }
    return args.strict && difference.grew ? 1 : 0;
  },
});

function buildChangesSection(
  { changes, tax_before, tax_after, tax_delta, grew }: Difference,
  usd: number | undefined,
): Section {
  const rows = changes.map(({ name, change, t1_delta, t2_delta, t3_delta }) => [
    name,
    change,
    ...[t1_delta, t2_delta, t3_delta].map(formatSigned),
  ]);
  const verdict =
    tax_delta === 0
      ? `The always-on tax is unchanged at ${presentTokens(tax_after)} tokens.`
      : `The always-on tax ${grew ? "grew" : "fell"} from ${presentTokens(tax_before)} to ${presentTokens(tax_after)} tokens (${formatSigned(tax_delta)}). Change in monthly cost: ${estimatedUsd(usd)}.`;
  return {
    title: "Changes, in tokens",
    blocks: [
      text(verdict, grew ? "warning" : "verdict"),
      rows.length > 0 ? { kind: "table", titles: ["name", "change", ">T1", ">T2", ">T3"], rows } : text("No changes."),
    ],
  };
}

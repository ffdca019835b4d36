import type { ParsedArgs } from "citty";
import { type Forecast, forecast } from "../analysis/forecast/forecast.ts";
import { saveHeadline } from "../analysis/forecast/headline.ts";
import { buildForecastPage } from "../analysis/forecast/page.ts";
import { wordHeadline } from "../analysis/forecast/plan-sections.ts";
import { buildTeamPage, mergePlans } from "../analysis/forecast/team.ts";
import { loadFromLevers, withLedger } from "../analysis/ledger.ts";
import { requireValidConfig } from "../config/problems.ts";
import { usageError } from "../lib/errors.ts";
import { openProject } from "../project/open.ts";
import type { Page } from "../view/page.ts";
import { defineCommand } from "./command.ts";
import { openWithWarnings } from "./context.ts";
import { checkMergeFlags, mergeGiven } from "./exports.ts";
import type { FlagValues } from "./flags.ts";
import { printJson, withMeter } from "./output.ts";
import { printPage, savePage } from "./page.ts";
import { BILLING_FLAG, LEVERS_FLAG, parsePlanFlags } from "./plan-flags.ts";
import { parseScope, SCOPE_FLAGS } from "./scope.ts";

type ForecastArgs = Partial<ParsedArgs<typeof SCOPE_FLAGS>> & { verbose?: boolean };

/** The flags that `optimize` shares. */
const PLAN_FLAGS = ["since", "billing", "with", "without"];

export const forecastCommand = defineCommand({
  name: "forecast",
  description: "Replay your past conversations, and rank the changes that would lower the bill. Needs no setup",
  example: "forecast --all-projects --since 30d",
  args: {
    ...SCOPE_FLAGS,
    billing: BILLING_FLAG,
    with: { ...LEVERS_FLAG, description: "Price the plan with these levers in it, with commas between them" },
    without: { ...LEVERS_FLAG, description: "Price the plan without these" },
    verbose: {
      type: "boolean",
      description: "Also show the assumptions, what only you can change, and what is left out",
    },
    until: {
      type: "string",
      valueHint: "date",
      description: "With --merge: up to this time, or to the end of this day",
    },
    merge: { type: "boolean", description: "Rank the exports or folders that follow, in place of this machine's logs" },
  },
  takesFiles: true,
  async run(args, given) {
    checkMergeFlags("forecast", args);
    if (args.merge) {
      const stray = PLAN_FLAGS.find((flag) => flag !== "since" && given[flag]);
      if (stray) throw usageError(`--merge cannot take --${stray}: an export holds a plan that is already made`);
      const { people, scope, summary } = await mergeGiven(
        args,
        openWithWarnings(args.config),
        await loadFromLevers("report"),
      );
      // A person with no spend in the period has no plan for it, and is not reported as missing one.
      const active = people.filter(({ spend, plans }) => spend.length + plans.length > 0);
      const team = {
        ...mergePlans(active.map(({ name, label, plans }) => ({ name, summary: { ...summary, label, plans } }))),
        scope,
      };
      await show(args, team, () => buildTeamPage(team));
    } else if (args.until) throw usageError("forecast takes --until only with --merge");
    else await showForecast(args, given);
    return 0;
  },
});

export async function showForecast(args: ForecastArgs, given: FlagValues = {}): Promise<Forecast> {
  const project = openProject(process.cwd(), args.config);
  requireValidConfig(project);
  const scope = parseScope(args, project.root);
  const wishes = { ...parsePlanFlags(given), isDetailed: args.verbose || args.html ? true : undefined };
  const command = wordOptimizeCommand(given);
  const result = await withMeter("Replaying past conversations", (progress) =>
    withLedger(project, scope, progress, async (ledger) => {
      const made = await forecast(ledger, project, scope, wishes);
      // A plan with levers named or left out answers one question, so it is not saved as general advice.
      if (made.plan.verdict !== "no data" && !Object.values(wishes.selection).some(Boolean))
        saveHeadline(ledger.memos, project, scope.root, { ...wordHeadline(made, command), scope: scope.words }, made);
      return made;
    }),
  );
  if (result.conversations === 0 && scope.root)
    result.recommendation.text += " To use every repository's, pass --all-projects.";

  const detail = args.html ? "page" : args.verbose ? "verbose" : "brief";
  const view = { scope: scope.words, root: project.root, command, detail } as const;
  await show(args, { scope: scope.words, ...result }, () => buildForecastPage(result, view));
  return result;
}

/** The command that makes the same plan and applies it. The flags' values are checked by now, and need no quotes. */
function wordOptimizeCommand(given: FlagValues): string {
  const flags = PLAN_FLAGS.flatMap((flag) =>
    given[flag] ? `--${flag} ${given[flag].join().replaceAll(/\s/g, "")}` : [],
  );
  return ["token-optimizer optimize", ...flags].join(" ");
}

/** Shows a forecast. A terminal cannot unfold a section, so folded sections appear only in HTML and JSON. */
async function show({ html, json }: ForecastArgs, data: object, draw: () => Page | Promise<Page>): Promise<void> {
  if (html) savePage(html, await draw());
  if (json) printJson(data);
  if (html || json) return;
  const page = await draw();
  printPage({ ...page, sections: page.sections.filter(({ folded }) => !folded) });
}

import type { ParsedArgs } from "citty";
import { type Forecast, forecast } from "../analysis/forecast/forecast.ts";
import { forecastPage } from "../analysis/forecast/page.ts";
import { mergePlans, teamPage } from "../analysis/forecast/team.ts";
import { loadFromLevers } from "../analysis/ledger.ts";
import { requireValidConfig } from "../config/problems.ts";
import { openProject } from "../project/open.ts";
import type { Page } from "../view/page.ts";
import { defineCommand } from "./command.ts";
import { checkMergeFlags, readExports } from "./exports.ts";
import { printJson, withMeter } from "./output.ts";
import { printPage, savePage } from "./page.ts";
import { SCOPE_FLAGS, scopeOf } from "./scope.ts";

type ForecastArgs = Partial<ParsedArgs<typeof SCOPE_FLAGS>>;

export const forecastCommand = defineCommand({
  name: "forecast",
  description: "Replay your past conversations, and rank the changes that would lower the bill. Needs no setup",
  example: "forecast --all-projects --since 30d",
  args: {
    ...SCOPE_FLAGS,
    merge: { type: "boolean", description: "Rank the exports that follow, in place of this machine's logs" },
  },
  takesFiles: true,
  async run(args) {
    checkMergeFlags("forecast", args);
    if (args.merge) {
      const team = mergePlans(readExports(args._, await loadFromLevers("report")));
      show(args, team, teamPage(team));
    } else await showForecast(args);
    return 0;
  },
});

export async function showForecast(args: ForecastArgs): Promise<Forecast> {
  const project = openProject(process.cwd(), args.config);
  requireValidConfig(project);
  const scope = scopeOf(args, project.root);
  const result = await withMeter("Replaying past conversations", (progress) => forecast(project, scope, progress));
  if (result.conversations === 0 && scope.root)
    result.recommendation.text += " To use every repository's, pass --all-projects.";

  show(args, { scope: scope.words, ...result }, await forecastPage(result, scope.words, project.root, !args.html));
  return result;
}

/** A terminal cannot unfold a section, so it leaves those to the page and the JSON. */
function show({ html, json }: Pick<ForecastArgs, "html" | "json">, data: object, page: Page): void {
  if (html) savePage(html, page);
  if (json) printJson(data);
  else if (!html) printPage({ ...page, sections: page.sections.filter(({ folded }) => !folded) });
}

import type { ParsedArgs } from "citty";
import { type Forecast, forecast } from "../analysis/forecast/forecast.ts";
import { forecastPage } from "../analysis/forecast/page.ts";
import { requireValidConfig } from "../config/problems.ts";
import { openProject } from "../project/open.ts";
import { defineCommand } from "./command.ts";
import { printJson, withMeter } from "./output.ts";
import { printPage, savePage } from "./page.ts";
import { SCOPE_FLAGS, scopeOf } from "./scope.ts";

export const forecastCommand = defineCommand({
  name: "forecast",
  description: "Replay your past conversations, and say whether the gate would pay. Needs no setup",
  example: "forecast --all-projects --since 30d",
  args: SCOPE_FLAGS,
  async run(args) {
    await showForecast(args);
    return 0;
  },
});

export async function showForecast(args: Partial<ParsedArgs<typeof SCOPE_FLAGS>>): Promise<Forecast> {
  const project = openProject(process.cwd(), args.config);
  requireValidConfig(project);
  const scope = scopeOf(args, project.root);
  const result = await withMeter("Replaying past conversations", (progress) => forecast(project, scope, progress));
  if (result.conversations === 0 && scope.root)
    result.recommendation.text += " To use every repository's, pass --all-projects.";

  const page = await forecastPage(result, scope.words, project.root);
  if (args.html) savePage(args.html, page);
  if (args.json) printJson({ scope: scope.words, ...result });
  else if (!args.html) printPage(page);
  return result;
}

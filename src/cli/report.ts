import { loadFromLevers } from "../analysis/ledger.ts";
import { gather } from "../analysis/report/gather.ts";
import { reportPage } from "../analysis/report/page.ts";
import { type Report, reportOf } from "../analysis/report/report.ts";
import type { Reporters } from "../analysis/report/summary.ts";
import { mergeSummaries, readExport, type Summary } from "../analysis/report/summary.ts";
import type { ArmsReport } from "../benchmark/arms-report.ts";
import { summariseArms } from "../benchmark/arms-report.ts";
import { readRuns, resultsPath } from "../benchmark/results.ts";
import { benchmarkSection } from "../benchmark/section.ts";
import { holdsBack } from "../config/mode.ts";
import type { Project } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { usageError } from "../lib/errors.ts";
import { plural, toJson } from "../lib/text.ts";
import type { Page } from "../view/page.ts";
import { defineCommand } from "./command.ts";
import { openWithWarnings } from "./context.ts";
import { messages, printJson, withMeter } from "./output.ts";
import { printPage, save, savePage } from "./page.ts";
import { SCOPE_FLAGS, scopeOf } from "./scope.ts";

interface Made {
  summary: Summary;
  report: Report & { benchmark: ArmsReport | undefined };
}

export const reportCommand = defineCommand({
  name: "report",
  description: "Show what the gate decided, what you spent, and what it is estimated to have saved",
  example: "report --all-projects --since 30d --html report.html",
  args: {
    ...SCOPE_FLAGS,
    export: {
      type: "string",
      valueHint: "file",
      description: "Write totals with no paths or text; with no file, to stdout",
    },
    merge: { type: "boolean", description: "Add up the exports that follow, in place of this machine's logs" },
    benchmark: { type: "string", valueHint: "file", description: "Benchmark results other than the repository's" },
  },
  takesFiles: true,
  async run(args) {
    const [stray] = args._;
    if (args.merge && !stray) throw usageError("name the exports to add up: report --merge a.json b.json");
    if (!args.merge && stray) throw usageError(`Unexpected argument '${stray}'. To add up exports, pass --merge`);
    if (args.merge && (args.since || args["all-projects"])) {
      throw usageError("an export is already cut to its scope: pass --since and --all-projects with --export");
    }
    const project = openWithWarnings(args.config);
    const reporters = await loadFromLevers("report");
    const { summary, report } = args.merge
      ? mergeExports(args._, reporters)
      : await readLocal(project, reporters, args);
    const drawPage = (): Page => {
      const page = reportPage(report, reporters, project.root);
      return report.benchmark ? { ...page, sections: [...page.sections, benchmarkSection(report.benchmark)] } : page;
    };

    if (args.html) savePage(args.html, drawPage());
    if (args.export && args.export !== "-") save(args.export, `${toJson(summary, 2)}\n`);
    if (args.export === "-") printJson(summary);
    else if (args.json) printJson(report);
    else if (!args.html && !args.export) printPage(drawPage());
    return 0;
  },
});

async function readLocal(
  project: Project<Config>,
  reporters: Reporters,
  args: Parameters<typeof scopeOf>[0] & { benchmark?: string },
): Promise<Made> {
  const { config, root } = project;
  const scope = scopeOf(args, root);
  const runs = readRuns(args.benchmark ?? resultsPath(root), args.benchmark !== undefined);
  const { summary, details } = await withMeter("Reading the clients' logs", (progress) =>
    gather(project, scope, reporters, progress),
  );
  const holdsOut = config.holdout_percent > 0 && holdsBack(config.mode);
  return {
    summary,
    report: {
      ...reportOf(summary, reporters, { scope: scope.words, details, holdsOut }),
      benchmark: summariseArms(runs, config.prices),
    },
  };
}

function mergeExports(paths: string[], reporters: Reporters): Made {
  const all = paths.map((path) => readExport(path, reporters));
  const summaries = all.filter((one, index) => {
    const first = all.findIndex((other) => Bun.deepEquals(one, other));
    if (first < index) messages.warn(`${paths[index]} is the same as ${paths[first]}, and is counted once.`);
    return first === index;
  });
  const summary = mergeSummaries(summaries, reporters);
  const report = reportOf(summary, reporters, { scope: `${plural(summaries.length, "export")}, added up` });
  return { summary, report: { ...report, benchmark: undefined } };
}

import { findHeadline } from "../analysis/forecast/headline.ts";
import { loadFromLevers, withLedger } from "../analysis/ledger.ts";
import { hasReadings, readLimits } from "../analysis/limits/limits.ts";
import { chartSections } from "../analysis/limits/page.ts";
import { GROUPINGS, type Grouping, tabulateBreakdown } from "../analysis/report/breakdown.ts";
import { gatherReport } from "../analysis/report/gather.ts";
import { buildReportDocument, buildReportPage } from "../analysis/report/page.ts";
import { buildReport, type Report } from "../analysis/report/report.ts";
import type { Reporters } from "../analysis/report/summary.ts";
import { buildSkippedNote } from "../analysis/report/usage-sections.ts";
import { buildStatementDocument, buildStatementPage } from "../analysis/statement/page.ts";
import type { Statement } from "../analysis/statement/statement.ts";
import { type Roster, readRoster } from "../analysis/statement/teams.ts";
import { renderExport } from "../analysis/team/export-file.ts";
import { listCutSources } from "../analysis/team/merge.ts";
import { reportMerged } from "../analysis/team/report.ts";
import type { ArmsReport } from "../benchmark/arms-report.ts";
import { summariseArms } from "../benchmark/arms-report.ts";
import { locateResults, readRuns } from "../benchmark/results.ts";
import { buildBenchmarkSection } from "../benchmark/section.ts";
import type { Project } from "../core/project.ts";
import { SCOPES } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { usageError } from "../lib/errors.ts";
import { renderCsv } from "../view/csv.ts";
import type { Section } from "../view/page.ts";
import { defineCommand, FLAGS, parseChoice } from "./command.ts";
import { openWithWarnings } from "./context.ts";
import { chooseTitles, type OutputArgs, showConversation } from "./conversation.ts";
import { checkMergeFlags, mergeGiven } from "./exports.ts";
import { messages, printJson, say, withMeter } from "./output.ts";
import { printPage, save, savePage } from "./page.ts";
import { parseScope, SCOPE_FLAGS } from "./scope.ts";

interface PreparedReport {
  /** The text of the export, where one was asked for. */
  exported: string | undefined;
  /** The charts of a subscription's windows, which only a page has. */
  limits?: Section[];
  report: Report & { benchmark: ArmsReport | undefined; statement?: Statement };
}

export const reportCommand = defineCommand({
  name: "report",
  description: "Show what you spent, what caused it, and what to do next",
  example: "report --all-projects --since 30d --html report.html",
  args: {
    ...SCOPE_FLAGS,
    scope: { ...FLAGS.scope, description: "user is the same as --all-projects" },
    until: {
      type: "string",
      valueHint: "date",
      description: "Up to this time, or to the end of this day, in the same forms",
    },
    conversation: {
      type: "string",
      valueHint: "id|last",
      description: "Explain one conversation. The start of its id is enough",
    },
    titles: { type: "boolean", description: "Put conversations' titles or first prompts in HTML, JSON and CSV too" },
    by: { type: "string", valueHint: "what", description: `One table, by ${GROUPINGS.join(", ")}` },
    csv: { type: "boolean", description: "Print that table as CSV; by day unless --by is given" },
    export: {
      type: "string",
      valueHint: "file",
      description: "Write spend with no paths or text; with no file, to stdout",
    },
    label: { type: "string", valueHint: "name", description: "Whose export it is, for --merge --by person" },
    share: { type: "boolean", description: "Update this machine's export in the config's export_folder now" },
    merge: {
      type: "boolean",
      description: "Add up the exports or folders that follow, in place of this machine's logs",
    },
    teams: { type: "string", valueHint: "file", description: "With --merge: a CSV of people and their teams" },
    benchmark: { type: "string", valueHint: "file", description: "Benchmark results other than the repository's" },
  },
  takesFiles: true,
  async run(args, given) {
    if (args.share) {
      if (Object.keys(given).length + args._.length > 1) throw usageError("--share takes no other argument");
      await (await import("./share.ts")).shareExport();
      return 0;
    }
    checkMergeFlags("report", args);
    const isForAll = args["all-projects"] || parseChoice("scope", args.scope, SCOPES) === "user";
    if (args.conversation !== undefined) {
      await showConversation(args.conversation, { ...args, "all-projects": isForAll });
      return 0;
    }
    const by = parseChoice("by", args.by, GROUPINGS) ?? (args.csv ? "day" : undefined);
    if (args.merge && (by === "hour" || by === "project" || by === "conversation" || by === "route")) {
      throw usageError(
        `exports cannot be divided by ${by}: with --merge, use --by day, week, month, model, client, person or team`,
      );
    }
    if (args.teams === undefined ? by === "team" : !args.merge) {
      throw usageError("a report by team needs exports and a CSV of people: report --merge exports --teams teams.csv");
    }
    const roster = args.teams === undefined ? undefined : readRoster(args.teams);
    if (args.csv && (args.json || args.export === "-")) {
      throw usageError("--csv and JSON cannot both be printed: drop one, or give --export a file");
    }
    const label = args.label?.trim();
    if (label !== undefined && !(label && args.export)) {
      throw usageError("--label names an export: report --export ana.json --label Ana");
    }
    const project = openWithWarnings(args.config);
    const reporters = await loadFromLevers("report");
    const {
      exported,
      report,
      limits = [],
    } = args.merge
      ? await readMerged(project, reporters, { ...args, by, label, roster })
      : await readLocal(project, reporters, {
          ...args,
          by,
          label,
          "all-projects": isForAll,
        });
    const extra = report.benchmark ? [buildBenchmarkSection(report.benchmark)] : [];

    // CSV and exports have no place to say that their totals are partial.
    const skipped = (args.csv || args.export) && report.usage.skipped && buildSkippedNote(report.usage.skipped);
    if (skipped) messages.warn(skipped.text);
    const stated = report.statement && { ...report, statement: report.statement };
    if (args.html) {
      savePage(
        args.html,
        stated
          ? buildStatementDocument(stated, reporters)
          : buildReportDocument(report, reporters, project.root, extra, limits),
      );
    }
    if (args.export && exported && args.export !== "-") save(args.export, exported);
    if (args.export === "-") console.log(exported?.trimEnd());
    else if (args.json) printJson(report);
    else if (args.csv && report.breakdown) for (const line of renderCsv(tabulateBreakdown(report.breakdown))) say(line);
    else if (!args.html && !args.export) {
      printPage(
        stated ? buildStatementPage(stated, reporters) : buildReportPage(report, reporters, project.root, extra),
      );
    }
    return 0;
  },
});

async function readLocal(
  project: Project<Config>,
  reporters: Reporters,
  args: Parameters<typeof parseScope>[0] & OutputArgs & { benchmark?: string; by?: Grouping; label?: string },
): Promise<PreparedReport> {
  const { config, root } = project;
  const { label } = args;
  const scope = parseScope(args, root);
  const runs = readRuns(args.benchmark ?? locateResults(root), args.benchmark !== undefined);
  const { summary, details, headline, source, limits } = await withMeter("Reading the clients' logs", (progress) =>
    withLedger(project, scope, progress, async (ledger) => ({
      ...(await gatherReport(ledger, project, scope, reporters, args.by, chooseTitles(args))),
      headline: findHeadline(ledger.memos, project, scope.root),
      limits:
        args.html && hasReadings(ledger, scope.since) ? chartSections(readLimits(ledger, project, scope)) : undefined,
      // The planner is loaded only for an export.
      source: args.export
        ? await (await import("../analysis/team/make-export.ts")).makeLocalSource(
            ledger,
            project,
            scope,
            reporters,
            label,
          )
        : undefined,
    })),
  );
  const holdsOut = config.holdout_percent > 0;
  return {
    exported:
      source &&
      renderExport(
        { ...summary, label, plans: source.plan && [source.plan] },
        [source],
        "Check --since, or pass --all-projects",
      ),
    limits,
    report: {
      ...buildReport(summary, reporters, {
        scope: scope.words,
        details,
        holdsOut,
        by: args.by,
        headline,
        isOneRepository: Boolean(scope.root),
      }),
      benchmark: summariseArms(runs, config.prices),
    },
  };
}

async function readMerged(
  project: Project<Config>,
  reporters: Reporters,
  args: Parameters<typeof mergeGiven>[0] & OutputArgs & { by?: Grouping; label?: string; roster?: Roster },
): Promise<PreparedReport> {
  const { by, label, roster } = args;
  const merged = await mergeGiven(args, project, reporters, args.export ? "plans" : "spend");
  const { summary, collection, terms } = merged;
  return {
    exported:
      args.export &&
      renderExport({ ...summary, label }, listCutSources(collection, terms, label), "Check --since and --until"),
    report: { ...reportMerged(merged, reporters, { paths: args._, by, roster }), benchmark: undefined },
  };
}

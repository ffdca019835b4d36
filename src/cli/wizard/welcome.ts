/** What the wizard shows before its question: where the money went. */
import { basename } from "node:path";
import { loadFromLevers, withLedger } from "../../analysis/ledger.ts";
import { leadWithLimits } from "../../analysis/limits/present.ts";
import { gatherReport } from "../../analysis/report/gather.ts";
import type { Report } from "../../analysis/report/report.ts";
import { buildReport } from "../../analysis/report/report.ts";
import type { Project } from "../../core/project.ts";
import type { Config } from "../../levers/table.ts";
import { messageOf } from "../../lib/errors.ts";
import { openProject } from "../../project/open.ts";
import type { Section } from "../../view/page.ts";
import { isInHomeFolder } from "../context.ts";
import { messages, printParagraph, withMeter } from "../output.ts";
import { printSections } from "../page.ts";
import { parseScope } from "../scope.ts";
import { draftFirstScreen } from "./first-screen.ts";

/** What the welcome screen found out, for the questions that follow. */
export interface Welcome {
  hasSpend: boolean;
  /** The flags that give `report` and `forecast` the same conversations. */
  scopeFlags: string[];
}

/** A log or a history that cannot be read does not keep the user from the menu. */
export async function showWelcome(): Promise<Welcome> {
  try {
    return await showSpend();
  } catch (error) {
    messages.warn(`Your spend cannot be shown: ${messageOf(error)}`);
    return { hasSpend: false, scopeFlags: [] };
  }
}

async function showSpend(): Promise<Welcome> {
  const project = openProject(process.cwd());
  const own = isInHomeFolder() ? undefined : await readSpend(project, false);
  const isOwn = own !== undefined && own.report.usage.rows.length > 0;
  const { report, limits } = isOwn ? own : await readSpend(project, true);
  if (report.usage.rows.length === 0) {
    printParagraph("token-optimizer shows where your coding agent's money goes, and lowers the bill.", "bold");
    printParagraph(
      "No past conversation of a coding agent was found on this machine, so there is no bill to show yet.",
    );
    return { hasSpend: false, scopeFlags: [] };
  }
  printSections(draftFirstScreen(report, limits, isOwn ? basename(project.root) : "all projects"));
  return { hasSpend: true, scopeFlags: isOwn ? [] : ["--all-projects"] };
}

async function readSpend(
  project: Project<Config>,
  isForAllProjects: boolean,
): Promise<{ report: Report; limits: Section[] }> {
  const scope = parseScope({ "all-projects": isForAllProjects }, project.root);
  const reporters = await loadFromLevers("report");
  const { summary, details, limits } = await withMeter("Reading your agents' logs", (progress) =>
    withLedger(project, scope, progress, async (ledger) => ({
      ...(await gatherReport(ledger, project, scope, reporters)),
      limits: leadWithLimits(ledger),
    })),
  );
  return { report: buildReport(summary, reporters, { scope: scope.words, details }), limits };
}

/** Answers optimize.sh's classify, explain and report modes. */
import { buildDecisionsSection, summariseDecisions } from "../levers/read-gate/decisions.ts";
import { usageError } from "../lib/errors.ts";
import { keepRepositoryLines, readDecisionLog } from "../store/log-reader.ts";
import { openWithWarnings } from "./context.ts";
import { answer } from "./explain.ts";
import { renderExplanationFacts } from "./explanation.ts";
import type { OldFlags } from "./old-flags.ts";
import { printJson, say } from "./output.ts";
import { printBlocks } from "./page.ts";

export async function runOldMode({ mode, platform, json, ...question }: OldFlags): Promise<void> {
  if (mode === undefined) return;
  if (mode === "report") return reportDecisions(question.config, json);
  if (mode !== "classify" && mode !== "explain") {
    throw usageError("--mode must be one of hook, classify, explain, report");
  }
  const explanation = await answer({ ...question, client: platform });
  if (json) printJson(explanation);
  else if (mode === "classify") say(explanation.classification);
  else renderExplanationFacts(explanation);
}

/** optimize.sh's report has the decisions alone. */
function reportDecisions(config: string | undefined, json: boolean): void {
  const project = openWithWarnings(config);
  const log = readDecisionLog(project.logPath ? [project.logPath] : []);
  const decisions = summariseDecisions(keepRepositoryLines(log, project.root));
  if (json) printJson(decisions);
  else printBlocks(buildDecisionsSection(decisions, project.root));
}

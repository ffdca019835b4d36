/** optimize.sh's command line. As there, unknown flags are ignored and the exit code is always 0. */
import { usageError } from "../errors.ts";
import { flagValue } from "../hook/options.ts";
import { readDecisions } from "../reads/decisions.ts";
import { decisionsSection } from "../report/page.ts";
import { openWithWarnings } from "./context.ts";
import { answer } from "./explain.ts";
import { renderExplanation } from "./explanation.ts";
import { printJson, say } from "./output.ts";
import { printBlocks } from "./page.ts";

export function isOldStyle(argv: string[]): boolean {
  return (
    Boolean(argv[0]?.startsWith("--")) && (flagValue(argv, "mode") !== undefined || argv.includes("--source-only"))
  );
}

export async function runOldStyle(argv: string[]): Promise<number> {
  if (argv.includes("--source-only")) return 0;
  const [mode, config, path, offset, limit, client = "none"] = [
    "mode",
    "config",
    "path",
    "offset",
    "limit",
    "platform",
  ].map((name) => flagValue(argv, name));
  const json = argv.includes("--json");
  if (mode === "report") return reportDecisions(config, json);
  if (mode !== "classify" && mode !== "explain") {
    throw usageError("--mode must be one of hook, classify, explain, report");
  }

  const explanation = await answer({ path, offset, limit, client, config });
  if (json) printJson(explanation);
  else if (mode === "classify") say(explanation.classification);
  else renderExplanation(explanation);
  return 0;
}

/** Its report has the decisions alone. */
async function reportDecisions(config: string | undefined, json: boolean): Promise<number> {
  const project = openWithWarnings(config);
  const decisions = await readDecisions(project.logPath ? [project.logPath] : []);
  if (json) printJson(decisions);
  else printBlocks(decisionsSection(decisions, project.root));
  return 0;
}

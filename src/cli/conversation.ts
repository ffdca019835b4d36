/** `report --conversation`, and which of a command's outputs get conversations' titles. */
import { findConversation, findLastConversation, isLast } from "../analysis/conversation/find.ts";
import type { TitleChoice } from "../analysis/conversation/names.ts";
import { buildConversationPage } from "../analysis/conversation/page.ts";
import { reportConversation } from "../analysis/conversation/report.ts";
import { withLedger } from "../analysis/ledger.ts";
import { usageError } from "../lib/errors.ts";
import { dig } from "../lib/values.ts";
import { openWithWarnings } from "./context.ts";
import { printJson, withMeter } from "./output.ts";
import { printPage, savePage } from "./page.ts";
import { parseScope } from "./scope.ts";

export interface OutputArgs {
  titles?: boolean;
  json?: boolean;
  csv?: boolean;
  html?: string;
  export?: string;
}

interface ConversationArgs extends OutputArgs {
  "all-projects"?: boolean;
  history?: boolean;
  config?: string;
}

const BILL_FLAGS = ["since", "until", "by", "csv", "export", "label", "merge", "benchmark"];

/**
 * Chooses which titles to show. Output that is kept or shared has none unless asked, and a pipe never gets a first
 * prompt.
 */
export function chooseTitles(args: OutputArgs): TitleChoice {
  if (args.titles) return "any";
  if (args.json || args.csv || args.html || args.export) return "none";
  return process.stdout.isTTY ? "any" : "given";
}

export async function showConversation(wanted: string, args: ConversationArgs): Promise<void> {
  const stray = BILL_FLAGS.find((flag) => dig(args, flag) !== undefined);
  if (stray) throw usageError(`--conversation shows all of one conversation, so it cannot take --${stray}`);
  if (!wanted) throw usageError("--conversation needs an id, the start of one, or last");
  const project = openWithWarnings(args.config);
  // An id means the same conversation wherever the command runs.
  const scope = parseScope({ ...args, "all-projects": args["all-projects"] || !isLast(wanted) }, project.root);
  const report = await withMeter("Reading the clients' logs", (progress) =>
    withLedger(project, scope, progress, (ledger) => {
      const listed = isLast(wanted)
        ? findLastConversation(ledger, Boolean(scope.root))
        : findConversation(ledger, wanted);
      return reportConversation(ledger, project, listed, chooseTitles(args));
    }),
  );
  if (args.html) savePage(args.html, buildConversationPage(report));
  if (args.json) printJson(report);
  else if (!args.html) printPage(buildConversationPage(report));
}

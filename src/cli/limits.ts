import { addNames } from "../analysis/conversation/names.ts";
import { withLedger } from "../analysis/ledger.ts";
import { findListingStart, readLimits } from "../analysis/limits/limits.ts";
import { limitsPage, listShownConversations, tabulateWindows } from "../analysis/limits/page.ts";
import { usageError } from "../lib/errors.ts";
import { renderCsv } from "../view/csv.ts";
import { defineCommand } from "./command.ts";
import { openWithWarnings } from "./context.ts";
import { chooseTitles } from "./conversation.ts";
import { printJson, say, withMeter } from "./output.ts";
import { printPage, savePage } from "./page.ts";
import { parseScope, SCOPE_FLAGS } from "./scope.ts";

export const limitsCommand = defineCommand({
  name: "limits",
  description: "Show how much of your subscription's limits is used, and what used it up",
  example: "limits --since 30d",
  args: {
    ...SCOPE_FLAGS,
    "all-projects": { type: "boolean", description: "Always so, since a limit counts every repository" },
    all: { type: "boolean", description: "Print every window, and what filled each" },
    titles: { type: "boolean", description: "Put conversations' titles or first prompts in HTML and JSON too" },
    csv: { type: "boolean", description: "Print the windows as CSV" },
  },
  async run(args) {
    if (args.csv && args.json) throw usageError("--csv and JSON cannot both be printed: drop one");
    const project = openWithWarnings(args.config);
    const scope = parseScope({ ...args, "all-projects": true }, project.root);
    const extent = args.all ? "all" : "brief";
    const limits = await withMeter("Reading the clients' logs", (progress) =>
      withLedger(project, { ...scope, since: findListingStart(scope.since) }, progress, async (ledger) => {
        const read = readLimits(ledger, project, scope);
        const titles = chooseTitles(args);
        if (titles === "none") return read;
        const rows = args.json
          ? read.windows.flatMap(({ conversations }) => conversations)
          : listShownConversations(read, args.html ? "page" : extent);
        const byId = Map.groupBy(rows, ({ id }) => id);
        const ids = Array.from(byId.keys(), (id) => ({ id }));
        for (const { id, title } of await addNames(ledger.conversations, ids, titles))
          for (const row of byId.get(id) ?? []) row.title = title;
        return read;
      }),
    );
    if (args.html) savePage(args.html, limitsPage(limits, scope.words, "page"));
    if (args.json) printJson(limits);
    else if (args.csv) for (const line of renderCsv(tabulateWindows(limits))) say(line);
    else if (!args.html) printPage(limitsPage(limits, scope.words, extent));
    return 0;
  },
});

import { grouped } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { type BudgetEntry, listBudgetEntries, renderListing, summarizeBudget } from "../../skills/budget.ts";
import { surveySkills } from "../../skills/context.ts";
import { buildBudgetSection, buildNotLoadedSections } from "../../skills/pages/parts.ts";
import { listNotLoaded } from "../../skills/scan.ts";
import type { Section } from "../../view/page.ts";
import { defineCommand } from "../command.ts";
import { printJson, say } from "../output.ts";
import { printPage } from "../page.ts";
import { AUDIT_FLAGS, COMMON_FLAGS, LIMIT_FLAGS, openContextFromArgs, PATHS } from "./options.ts";

export const budgetCommand = defineCommand({
  name: "skills budget",
  description: "Simulate the skill listing, and show which descriptions do not fit its budget",
  example: "skills budget --model claude-sonnet-4-6 --strict",
  args: {
    ...PATHS,
    strict: { type: "boolean", description: "Exit 1 if the listing overflows" },
    listing: { type: "boolean", description: "Print only the listing's lines" },
    ...LIMIT_FLAGS,
    "context-window": AUDIT_FLAGS["context-window"],
    ...COMMON_FLAGS,
  },
  takesFiles: true,
  async run(args) {
    const found = surveySkills(await openContextFromArgs(args), args._);
    const [budget, entries, listing, skipped] = [
      summarizeBudget(found),
      listBudgetEntries(found),
      renderListing(found),
      listNotLoaded(found),
    ];
    if (args.json) printJson({ ...budget, listing, entries, not_loaded: skipped });
    else if (args.listing) for (const line of listing.split("\n")) say(line);
    else {
      printPage({
        title: "Skill listing",
        subtitle: `${plural(entries.length, "skill")}, in characters and not in tokens`,
        sections: [
          buildBudgetSection(budget),
          ...(entries.length > 0 ? [buildEntriesSection(entries)] : []),
          ...buildNotLoadedSections(skipped),
        ],
      });
    }
    return args.strict && budget.overflow ? 1 : 0;
  },
});

function buildEntriesSection(entries: BudgetEntry[]): Section {
  const rows = entries.map(({ name, needed_chars, sent_chars, usage_rank, status, truncated }) => [
    name,
    grouped(needed_chars),
    grouped(sent_chars),
    usage_rank.toFixed(1),
    truncated && status === "listed" ? "listed, truncated" : status,
  ]);
  return {
    title: "Entries",
    blocks: [{ kind: "table", titles: ["skill", ">needs", ">gets", ">usage rank", "status"], rows }],
  };
}

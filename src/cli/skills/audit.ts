import { plural } from "../../lib/text.ts";
import { auditAll } from "../../skills/audit.ts";
import { openCounter } from "../../skills/counter.ts";
import { auditTexts } from "../../skills/instructions.ts";
import { identifyEntry } from "../../skills/listing.ts";
import { buildAuditSection, buildAuditSummarySection, buildInstructionsSection } from "../../skills/pages/audit.ts";
import { buildAssumptionsSection, buildNotLoadedSections, describeCounting } from "../../skills/pages/parts.ts";
import { listAssumptions, listNotLoaded } from "../../skills/scan.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output.ts";
import { printPage } from "../page.ts";
import { AUDIT_FLAGS, openContextFromArgs } from "./options.ts";
import { findEntries } from "./targets.ts";

export const auditCommand = defineCommand({
  name: "skills audit",
  description: "Show what a skill or an instruction file costs, section by section, and what to cut",
  example: "skills audit my-skill --strict",
  args: {
    skill: {
      type: "positional",
      required: false,
      description: "Names or paths, such as CLAUDE.md; all that is installed if there is none",
    },
    strict: { type: "boolean", description: "Exit 1 on a high finding" },
    ...AUDIT_FLAGS,
  },
  takesFiles: true,
  async run(args) {
    const context = await openContextFromArgs(args);
    const targets = (args._.length > 0 ? args._ : [undefined]).map((word) => findEntries(context, word));
    const entries = new Map(targets.flatMap((target) => target.entries).map((entry) => [identifyEntry(entry), entry]));
    const whole = targets.filter(({ found }) => args._.length === 0 || found.paths.length > 0);
    const skipped = whole.flatMap(({ found }) => listNotLoaded(found));

    const counter = await openCounter(context, Boolean(args.exact));
    const { counting } = counter;
    const skills = await auditAll(context, [...entries.values()], counter);
    const paths = whole.flatMap(({ found }) => found.paths);
    const texts = whole.length > 0 ? context.launch.listAlwaysOnText(paths) : [];
    const files = auditTexts(
      context,
      texts.filter(({ source }) => source || paths.length > 0),
      counter,
    );
    const assumptions = listAssumptions(context);
    if (args.json) {
      printJson({ assumptions, counting, skills, other_always_on: files, not_loaded: skipped });
    } else {
      const counts = [
        (skills.length > 0 || files.length === 0) && plural(skills.length, "skill"),
        files.length > 0 && plural(files.length, "instruction file"),
        describeCounting(counting),
      ];
      printPage({
        title: "Skill audit",
        subtitle: counts.filter(Boolean).join(", "),
        sections: [
          buildAuditSummarySection([...skills, ...files]),
          ...files.map(buildInstructionsSection),
          ...skills.map((audit) => buildAuditSection(audit, counting)),
          ...buildNotLoadedSections(skipped),
          buildAssumptionsSection(assumptions),
        ],
      });
    }
    // A check of the installed skills does not fail on an instruction file that nobody asked about.
    const high = [...skills, ...(paths.length > 0 ? files : [])].some(({ findings }) =>
      findings.some(({ severity }) => severity === "high"),
    );
    return args.strict && high ? 1 : 0;
  },
});

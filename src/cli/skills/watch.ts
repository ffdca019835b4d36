import { estimatedUsd } from "../../core/figure.ts";
import { type Audit, auditAll } from "../../levers/prefix/skills/audit.ts";
import { listBundledPaths } from "../../levers/prefix/skills/bundle.ts";
import type { AuditContext } from "../../levers/prefix/skills/context.ts";
import { type Counting, openCounter } from "../../levers/prefix/skills/counter.ts";
import { identifyEntry, type ListingEntry } from "../../levers/prefix/skills/listing.ts";
import { describeCounting, formatSigned, tokens } from "../../levers/prefix/skills/pages/parts.ts";
import { attempt, messageOf } from "../../lib/errors.ts";
import { statPath } from "../../lib/walk.ts";
import { defineCommand } from "../command.ts";
import { messages, printJson, say } from "../output.ts";
import { AUDIT_FLAGS, openContextFromArgs } from "./options.ts";
import { findEntries } from "./targets.ts";

/** Polling sees an editor's save by rename, and files behind links or on a network drive, which file events miss. */
const POLL_MS = 300;

export const watchCommand = defineCommand({
  name: "skills watch",
  description: "Count a skill again at every save, until Ctrl-C",
  example: "skills watch my-skill",
  args: {
    skill: {
      type: "positional",
      required: false,
      description: "A path or a name; every installed skill if there is none",
    },
    ...AUDIT_FLAGS,
    json: { type: "boolean", description: "Print one line of JSON for each change" },
  },
  async run(args) {
    const context = await openContextFromArgs(args);
    let { entries } = findEntries(context, args.skill);
    const counter = await openCounter(context, Boolean(args.exact));
    const { counting } = counter;
    const seen = new Map<string, { stamp: string; audit?: Audit }>();
    const emit = (event: object): void => printJson({ time: new Date(), ...event }, 0);
    if (!args.json)
      say(`Watching ${args.skill ?? "the installed skills"}, ${describeCounting(counting)}. Ctrl-C stops.`, "dim");

    for (;;) {
      for (const entry of entries) {
        const [stamp, last] = [hashSkillFiles(context, entry), seen.get(identifyEntry(entry))];
        if (stamp === last?.stamp) continue;
        const [audit] = await auditAll(context, [entry], counter).catch((error) => {
          if (!last) throw error;
          messages.error(messageOf(error));
          return [];
        });
        seen.set(identifyEntry(entry), { stamp, audit: audit ?? last?.audit });
        if (audit && args.json) emit({ event: "counted", counting, ...audit });
        else if (audit) printChange(audit, last?.audit, counting);
      }
      const present = new Set(entries.map(identifyEntry));
      for (const [key, last] of seen) {
        if (present.has(key) || !last.stamp) continue;
        last.stamp = "";
        if (args.json) emit({ event: "gone", name: last.audit?.name, path: last.audit?.path });
        else say(`${formatTime()}  ${last.audit?.name} is gone or cannot be read`, "red");
      }
      await Bun.sleep(POLL_MS);
      entries = attempt(() => findEntries(context, args.skill).entries) ?? [];
    }
  },
});

function hashSkillFiles(context: AuditContext, { skill, line }: ListingEntry): string {
  const files = listBundledPaths(context, skill).map((path) => [path, statPath(path)?.mtimeMs, statPath(path)?.size]);
  return `${Bun.hash(JSON.stringify([line, skill.document.frontmatter, skill.document.body, files]))}`;
}

/** The counts with their changes, then the findings that came and went. */
function printChange(audit: Audit, before: Audit | undefined, { basis }: Counting): void {
  const tiers = (["t1_tokens", "t2_tokens", "t3_tokens"] as const).map((key, index) => {
    const change = audit[key] - (before ?? audit)[key];
    return `T${index + 1} ${tokens(audit[key], index < 2 ? basis : undefined)}${change ? ` (${formatSigned(change)})` : ""}`;
  });
  say([formatTime(), audit.name, ...tiers, `${estimatedUsd(audit.monthly_usd)} a month`].join("  "), "bold");
  const codes = (one: Audit | undefined): Set<string> => new Set(one?.findings.map(({ code }) => code));
  const [now, then] = [codes(audit), codes(before)];
  for (const { code, severity, line, message } of audit.findings) {
    if (!then.has(code)) say(`  ${severity} ${code}, line ${line}: ${message}`, severity === "high" ? "red" : "yellow");
  }
  for (const code of then.difference(now)) say(`  fixed ${code}`, "green");
}

function formatTime(): string {
  return new Date().toTimeString().slice(0, 8);
}

import { estimatedUsd } from "../../core/figure.ts";
import { attempt, messageOf } from "../../lib/errors.ts";
import { clockOf } from "../../lib/local-time.ts";
import { statPath } from "../../lib/walk.ts";
import { type Audit, auditAll } from "../../skills/audit.ts";
import { listBundledPaths } from "../../skills/bundle.ts";
import type { AuditContext } from "../../skills/context.ts";
import { type Counting, openCounter, type TokenCounter } from "../../skills/counter.ts";
import { auditTexts, type TextAudit } from "../../skills/instructions.ts";
import { identifyEntry, type ListingEntry } from "../../skills/listing.ts";
import { describeCounting, formatSigned, presentTokens } from "../../skills/pages/parts.ts";
import { defineCommand } from "../command.ts";
import { messages, printJson, say } from "../output.ts";
import { AUDIT_FLAGS, openContextFromArgs } from "./options.ts";
import { findEntries, type SkillTarget } from "./targets.ts";

/** Polling sees an editor's save by rename, and files behind links or on a network drive, which file events miss. */
const POLL_MS = 300;

type NamedTextAudit = TextAudit & { name: string };

interface Watched {
  key: string;
  /** A stamp that changes whenever the counts could. */
  stamp: string;
  count(): Promise<(Audit | NamedTextAudit)[]>;
}

export const watchCommand = defineCommand({
  name: "skills watch",
  description: "Count a skill or an instruction file again at every save, until Ctrl-C",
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
    const target = findEntries(context, args.skill);
    const counter = await openCounter(context, Boolean(args.exact));
    const { counting } = counter;
    let watched = listWatched(target, counter);
    const seen = new Map<string, { stamp: string; audit?: Audit | NamedTextAudit }>();
    const emit = (event: object): void => printJson({ time: new Date(), ...event }, 0);
    if (!args.json)
      say(`Watching ${args.skill ?? "the installed skills"}, ${describeCounting(counting)}. Ctrl-C stops.`, "dim");

    for (;;) {
      for (const { key, stamp, count } of watched) {
        const last = seen.get(key);
        if (stamp === last?.stamp) continue;
        const [audit] = await count().catch((error) => {
          if (!last) throw error;
          messages.error(messageOf(error));
          return [];
        });
        seen.set(key, { stamp, audit: audit ?? last?.audit });
        if (audit && args.json) emit({ event: "counted", counting, ...audit });
        else if (audit) printChange(audit, last?.audit, counting);
      }
      const present = new Set(watched.map(({ key }) => key));
      for (const [key, last] of seen) {
        if (present.has(key) || !last.stamp) continue;
        last.stamp = "";
        if (args.json) emit({ event: "gone", name: last.audit?.name, path: last.audit?.path });
        else say(`${clockOf(Date.now())}  ${last.audit?.name} is gone or cannot be read`, "red");
      }
      await Bun.sleep(POLL_MS);
      watched = attempt(() => listWatched(findEntries(context, args.skill), counter)) ?? [];
    }
  },
});

function listWatched({ found: { context, paths }, entries }: SkillTarget, counter: TokenCounter): Watched[] {
  const texts = paths.length > 0 ? context.launch.listAlwaysOnText(paths) : [];
  return [
    ...entries.map((entry) => ({
      key: identifyEntry(entry),
      stamp: hashSkillFiles(context, entry),
      count: () => auditAll(context, [entry], counter),
    })),
    ...texts.map((text) => ({
      key: text.path,
      stamp: `${Bun.hash(JSON.stringify(text))}`,
      count: async () => auditTexts(context, [text], counter).map((audit) => ({ name: audit.path, ...audit })),
    })),
  ];
}

function hashSkillFiles(context: AuditContext, { skill, line }: ListingEntry): string {
  const files = listBundledPaths(context, skill).map((path) => [path, statPath(path)?.mtimeMs, statPath(path)?.size]);
  return `${Bun.hash(JSON.stringify([line, skill.document.frontmatter, skill.document.body, files]))}`;
}

/** The counts with their changes, then the findings that came and went. */
function printChange(audit: Audit | NamedTextAudit, before: Audit | TextAudit | undefined, { basis }: Counting): void {
  const earlier = listTierTokens(before ?? audit);
  const tiers = listTierTokens(audit).map((count, index) => {
    const change = count - (earlier[index] ?? 0);
    const isSent = "t1_tokens" in audit && index < 2;
    return `T${index + 1} ${presentTokens(count, isSent ? basis : undefined)}${change ? ` (${formatSigned(change)})` : ""}`;
  });
  say([clockOf(Date.now()), audit.name, ...tiers, describeCost(audit)].join("  "), "bold");
  const codes = (one: Audit | TextAudit | undefined): Set<string> => new Set(one?.findings.map(({ code }) => code));
  const [now, then] = [codes(audit), codes(before)];
  for (const { code, severity, line, message } of audit.findings) {
    if (!then.has(code)) say(`  ${severity} ${code}, line ${line}: ${message}`, severity === "high" ? "red" : "yellow");
  }
  for (const code of then.difference(now)) say(`  fixed ${code}`, "green");
}

function listTierTokens(audit: Audit | TextAudit): number[] {
  return "t1_tokens" in audit ? [audit.t1_tokens, audit.t2_tokens, audit.t3_tokens] : [audit.tokens ?? 0];
}

function describeCost(audit: Audit | TextAudit): string {
  const monthly = `${estimatedUsd(audit.monthly_usd)} a month`;
  if ("always_on" in audit) return audit.always_on ? monthly : (audit.note ?? "");
  const each = `${estimatedUsd(audit.t2_invocation_usd)} if invoked`;
  return [audit.t1_tokens + audit.invocations > 0 && monthly, audit.invocations === 0 && each]
    .filter(Boolean)
    .join(", ");
}

/** Findings about a skill's listing entry (T1), which is paid for with every request. */

import { sep } from "node:path";
import { grouped } from "../../lib/format.ts";
import { dayOf } from "../../lib/local-time.ts";
import { plural } from "../../lib/text.ts";
import { statPath } from "../../lib/walk.ts";
import { findKeyLine } from "../../outline/markdown-parts.ts";
import { countInvocations } from "../cost.ts";
import { type FindingRule, type MeasuredSkill, quoteBriefly, type Remark } from "./finding.ts";
import { findFillers, lacksTrigger } from "./wording.ts";

const CHARS = { enough: 300, bloated: 500, gross: 1024 };

export const ENTRY_RULES: FindingRule[] = [
  checkWithheld,
  checkDemoted,
  checkMissing,
  checkTruncated,
  checkLength,
  checkTrigger,
  checkFiller,
  checkInvocations,
];

function checkWithheld({ entry: { skill } }: MeasuredSkill): Remark | undefined {
  const cause = skill.hidden ?? skill.nameOnly;
  if (!cause) return undefined;
  return {
    code: skill.hidden ? "T1-HIDDEN" : "T1-NAME-ONLY",
    severity: "info",
    file: cause.file,
    line: cause.line,
    message: `${skill.hidden ? "It is not in the listing" : "Only its name is listed"}: ${cause.why}. Its low T1 is not a saving from a lean description.`,
    fix: "Undo that if the model should choose this skill by itself.",
    saves: 0,
  };
}

function checkDemoted(subject: MeasuredSkill): Remark | undefined {
  if (subject.entry.status !== "demoted") return undefined;
  return {
    ...pointAtDescription(subject, "T1-DEMOTED", "medium"),
    message: "The listing is over its budget, so this skill is sent without its description.",
    fix: "Shorten descriptions or switch skills off until skills budget fits, or raise the budget.",
  };
}

function checkMissing(subject: MeasuredSkill): Remark | undefined {
  const { described, hidden, source, kind, text } = subject.entry.skill;
  if (described) return undefined;
  const intended = hidden && source !== "plugin";
  return {
    ...pointAtDescription(subject, "T1-DESC-MISSING", intended ? "low" : kind === "skill" ? "high" : "medium"),
    message: hidden ? "It has no description." : `It has no description, so the listing shows ${quoteBriefly(text)}.`,
    fix: "Add a description that says what it does and when to use it.",
  };
}

function checkTruncated(subject: MeasuredSkill): Remark | undefined {
  const { skill, cut } = subject.entry;
  const cap = subject.context.cap.value;
  if (!cut || !isShown(subject)) return undefined;
  return {
    ...pointAtDescription(subject, "T1-DESC-TRUNCATED", "high"),
    message: `description and when_to_use have ${grouped(skill.text.length)} characters and are cut at ${grouped(cap)}. The model never sees ${quoteBriefly(skill.text.slice(cap - 1))}.`,
    fix: "Put the trigger words first, and move the rest into the body.",
    saves: countExcess(subject),
  };
}

function checkLength(subject: MeasuredSkill): Remark | undefined {
  const { length } = subject.entry.skill.text;
  if (length <= CHARS.bloated || !isShown(subject)) return undefined;
  return {
    ...pointAtDescription(subject, "T1-DESC-BLOAT", length > CHARS.gross ? "high" : "medium"),
    message: `Its listing text has ${grouped(length)} characters, and goes with every request.`,
    fix: `Say what and when in about ${CHARS.enough} characters. How belongs in the body.`,
    saves: countExcess(subject),
  };
}

function checkTrigger(subject: MeasuredSkill): Remark | undefined {
  const { described, text, kind, document } = subject.entry.skill;
  if (!described || !isShown(subject) || document.fields.when_to_use || !lacksTrigger(text)) return undefined;
  return {
    ...pointAtDescription(subject, "T1-NO-TRIGGER", kind === "skill" ? "medium" : "low"),
    message: "Nothing says when to use it.",
    fix: 'Add "Use when ...". If you only ever type it yourself, set disable-model-invocation: true, which gives the saving.',
    saves: subject.t1,
  };
}

function checkFiller(subject: MeasuredSkill): Remark | undefined {
  const found = isShown(subject) ? findFillers(subject.entry.skill.text) : [];
  if (found.length === 0) return undefined;
  return {
    ...pointAtDescription(subject, "T1-FILLER", "low"),
    message: `Words that say nothing: ${[...new Set(found)].map(quoteBriefly).join(", ")}.`,
    fix: "Drop them, and start with the verb.",
    saves: subject.entry.status === "listed" ? subject.estimate(found.join(" ")) : 0,
  };
}

function checkInvocations(subject: MeasuredSkill): Remark | undefined {
  const { measured, host } = subject.context;
  const { skill } = subject.entry;
  if (!measured || skill.hidden || countInvocations(measured.invocations, skill) > 0) return undefined;
  // A skill that is not installed, or that was added after the measurement, has had no chance to be invoked.
  if (skill.source === "path" && !skill.path.split(sep).includes(host.projectFolder)) return undefined;
  if ((statPath(skill.folder ?? skill.path)?.birthtimeMs ?? 0) > Date.parse(measured.at)) return undefined;
  return {
    ...pointAtDescription(subject, "T1-NEVER-INVOKED", "medium"),
    message: `It was never invoked in ${plural(measured.conversations, "conversation")} over the ${measured.days} days to ${dayOf(Date.parse(measured.at))}.`,
    fix:
      skill.source === "plugin" ? "Disable the plugin if you need none of it." : `Remove it, or ${host.howToUnlist}.`,
    saves: subject.t1,
  };
}

function pointAtDescription(
  { entry }: MeasuredSkill,
  code: Remark["code"],
  severity: Remark["severity"],
): Omit<Remark, "message" | "fix"> {
  return { code, severity, line: findKeyLine(entry.skill.document, "description"), saves: 0 };
}

function isShown({ entry: { status } }: MeasuredSkill): boolean {
  return status === "listed" || status === "demoted";
}

/** The tokens that are sent now beyond those of a short description. */
function countExcess({ entry: { line, skill }, t1 }: MeasuredSkill): number {
  return Math.round(t1 * Math.max(0, 1 - (skill.name.length + CHARS.enough) / line.length));
}

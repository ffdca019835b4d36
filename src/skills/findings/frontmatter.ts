/** Findings about frontmatter that the client drops or ignores, or that a stricter client would reject. */
import { basename } from "node:path";
import { parseDocument } from "yaml";
import { attempt } from "../../lib/errors.ts";
import { countNewlines } from "../../lib/text.ts";
import { findKeyLine } from "../../outline/markdown-parts.ts";
import type { SkillDocument } from "../capability.ts";
import { type FindingRule, type MeasuredSkill, quoteBriefly, type Remark } from "./finding.ts";

/** The limits of the Agent Skills specification. */
const NAME = /^(?=.{1,64}$)[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u;
const MAX_CHARS = { description: 1024, compatibility: 500 };
/** Longer frontmatter is not checked, since the strict parser is slow and real frontmatter is far smaller. */
const MAX_PARSED_CHARS = 8000;
const QUOTE_IT = 'Put the value in double quotes, or write it as a block after ">-".';

export const FRONTMATTER_RULES: FindingRule[] = [checkSyntax, checkEarlyEnd, checkIgnoredKeys, checkSpecification];

function checkSyntax({ entry: { skill } }: MeasuredSkill): Remark | undefined {
  const { frontmatter, lost, body } = skill.document;
  const dropped = (line: number, cause: string, fix: string): Remark => ({
    code: "T1-FRONTMATTER-LOST",
    severity: "high",
    line,
    message: `The client reads none of its frontmatter: ${cause}.`,
    fix,
    saves: 0,
  });
  if (!frontmatter) {
    if (body.includes("\0")) return dropped(1, "the file is not UTF-8 text", "Save it as UTF-8.");
    if (!/^\s*---[^\n\r]{0,9}[\n\r]+[\w-]+:/.test(body)) return undefined;
    return dropped(
      1,
      "it does not stand between two lines of ---, the first at the very top",
      "Start the file with ---, and close the frontmatter with another.",
    );
  }
  const error =
    frontmatter.text.length > MAX_PARSED_CHARS
      ? undefined
      : attempt(() => parseDocument(frontmatter.text, { prettyErrors: false }).errors[0]);
  const line = frontmatter.line + countNewlines(frontmatter.text.trimEnd().slice(0, error?.pos[0] ?? 0));
  const cause = `it is not valid YAML${error ? ` (${error.message.slice(0, 120)})` : ""}`;
  const fix =
    error?.code === "DUPLICATE_KEY"
      ? "Keep one of the two keys."
      : error?.code === "TAB_AS_INDENT"
        ? "Indent with spaces."
        : QUOTE_IT;
  if (lost) return dropped(line, cause, fix);
  return error && buildStrictRemark(line, "medium", cause, fix);
}

/** YAML's " #" starts a comment, and the client ends the frontmatter at any three dashes. */
function checkEarlyEnd({ entry: { skill } }: MeasuredSkill): Remark | undefined {
  const { frontmatter, fields } = skill.document;
  if (!frontmatter) return undefined;
  const base = { code: "T1-DESC-TRUNCATED", severity: "medium", saves: 0 } as const;
  if (/\S/.test(frontmatter.text.slice(frontmatter.text.lastIndexOf("\n") + 1))) {
    const line = frontmatter.line + countNewlines(frontmatter.text);
    return {
      ...base,
      line,
      message: "The client ends the frontmatter at the --- inside this line.",
      fix: "Take the three dashes out.",
    };
  }
  const [, kept, comment = ""] = /^description: +([^"'|>\s][^\n]*?) (#[^\n]*)/m.exec(frontmatter.text) ?? [];
  if (kept === undefined || kept.trim() !== fields.description) return undefined;
  const message = `YAML takes ${quoteBriefly(comment)} for a comment, so the model never sees it.`;
  return { ...base, line: findKeyLine(skill.document, "description"), message, fix: QUOTE_IT };
}

function checkIgnoredKeys({ entry: { skill } }: MeasuredSkill): Remark[] {
  return Object.keys(skill.document.fields)
    .filter((key) => key !== "when_to_use" && /^when[-_]?to[-_]?use$/i.test(key))
    .map((key) => ({
      code: "T1-WHENTOUSE-IGNORED",
      severity: "medium",
      line: findKeyLine(skill.document, key),
      message: `The client ignores ${key}, so the model never sees that text.`,
      fix: "Rename it to when_to_use, or move it into the description.",
      saves: 0,
    }));
}

function checkSpecification({ entry: { skill } }: MeasuredSkill): Remark[] {
  const { document, kind, folder = "" } = skill;
  if (kind !== "skill" || !document.frontmatter || document.lost) return [];
  const name = findNameFault(document, basename(folder));
  const sizes = Object.entries(MAX_CHARS).flatMap(([key, most]) => {
    const value = document.fields[key] ?? "";
    const fault = typeof value !== "string" ? "is not text" : [...value].length > most && `is over ${most} characters`;
    return fault
      ? [
          buildStrictRemark(
            findKeyLine(document, key),
            "low",
            `${key} ${fault}`,
            `Make it text of at most ${most} characters.`,
          ),
        ]
      : [];
  });
  const fix = "Give name and the folder the same lowercase words, joined by single hyphens.";
  return name ? [buildStrictRemark(findKeyLine(document, "name"), "low", name, fix), ...sizes] : sizes;
}

function findNameFault({ fields: { name } }: SkillDocument, folder: string): string | undefined {
  if (typeof name !== "string") return "it has no name";
  if (!NAME.test(name))
    return `the name ${quoteBriefly(name)} is not 1 to 64 lowercase letters, digits and single hyphens`;
  return name.normalize() === folder.normalize() ? undefined : `the name ${quoteBriefly(name)} is not its folder's`;
}

function buildStrictRemark(line: number, severity: Remark["severity"], cause: string, fix: string): Remark {
  return {
    code: "T1-FRONTMATTER-STRICT",
    severity,
    line,
    message: `A stricter client would reject it: ${cause}.`,
    fix,
    saves: 0,
  };
}

/** One file as an entry of Claude Code's listing. */
import { basename, dirname } from "node:path";
import { messageOf } from "../../../lib/errors.ts";
import { findKeyLine } from "../../../outline/markdown-parts.ts";
import type { SettingCause, Skill, SkillDocument, Skipped } from "../../../skills/capability.ts";
import { isConditional, isOn, parseDocument, readDocument } from "./document.ts";

export interface SkillCandidate extends Pick<Skill, "name" | "kind" | "source" | "path"> {
  /** What a plugin's manifest gives in place of the file's own content and description. */
  stated?: { content: string | undefined; description: string | undefined };
}

const FIRST_LINE_CHARS = 100;
const ALIAS = /^[\p{L}\p{N}_.:-]{1,256}$/u;
const UNLISTABLE_NAME = /[<>\p{Cc}\p{Cf}]/u;
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]/u;
/**
 * Matches invisible characters. Whole emoji are matched first, so that the joiners and selectors inside them are kept.
 */
const EMOJI_OR_INVISIBLE = new RegExp(`(\\p{RGI_Emoji})|${INVISIBLE.source}+`, "gv");

/** Reads a skill. If the client would not load the file, it returns undefined and adds the reason to `skipped`. */
export function readSkill({ stated, ...candidate }: SkillCandidate, skipped: Skipped[]): Skill | undefined {
  try {
    if (UNLISTABLE_NAME.test(candidate.name)) throw new Error("its name has an angle bracket or a hidden character");
    const document = stated?.content ? parseDocument(stated.content) : readDocument(candidate.path);
    if (stated?.description) document.fields.description = stated.description;
    return buildSkill(candidate, document);
  } catch (error) {
    skipped.push({ path: candidate.path, why: messageOf(error).replace(candidate.path, "it") });
    return undefined;
  }
}

export function isSkillFile(path: string): boolean {
  return basename(path).toLowerCase() === "skill.md";
}

function buildSkill(candidate: SkillCandidate, document: SkillDocument): Skill {
  const { name, description, when_to_use: when } = document.fields;
  const own = formatScalar(description).trim();
  const lead = own || readFirstLine(document.body) || (candidate.kind === "skill" ? "Skill" : "Custom command");
  const named = candidate.kind === "skill" || candidate.source === "plugin";
  return {
    ...candidate,
    alias: named && ALIAS.test(formatScalar(name)) ? formatScalar(name) : undefined,
    folder: isSkillFile(candidate.path) ? dirname(candidate.path) : undefined,
    document,
    text: sanitizeText(when ? `${lead} - ${Array.isArray(when) ? when.map(formatScalar) : when}` : lead),
    described: own !== "",
    hidden: explainHidden(candidate, document, Boolean(own || when)),
  };
}

function explainHidden(
  { path, kind, source }: SkillCandidate,
  document: SkillDocument,
  hasText: boolean,
): SettingCause | undefined {
  const cause = (key: string, why: string): SettingCause => ({ why, file: path, line: findKeyLine(document, key) });
  if (isOn(document.fields["disable-model-invocation"])) {
    return cause("disable-model-invocation", "disable-model-invocation is set");
  }
  if (source === "plugin") return hasText ? undefined : cause("description", "a plugin's skill has no description");
  return kind === "skill" && isConditional(document)
    ? cause("paths", "paths holds it back until a matching file is touched")
    : undefined;
}

function formatScalar(value: unknown): string {
  return value === undefined || typeof value === "object" ? "" : `${value}`;
}

function readFirstLine(body: string): string {
  const line = (body.trimStart().split("\n", 1)[0] ?? "").trim().replace(/^#+\s+/, "");
  return line.length > FIRST_LINE_CHARS ? `${line.slice(0, FIRST_LINE_CHARS - 3)}...` : line;
}

function sanitizeText(text: string): string {
  const visible = INVISIBLE.test(text)
    ? Bun.stripANSI(text).replace(EMOJI_OR_INVISIBLE, (_run, emoji: string | undefined) => emoji ?? " ")
    : text;
  return visible.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

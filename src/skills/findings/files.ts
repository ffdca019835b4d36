/** Findings about a skill's bundled files (T3), which are paid for only when read. */
import { join } from "node:path";
import { grouped } from "../../lib/format.ts";
import { isScript } from "../bundle.ts";
import type { MeasuredSkill, Remark } from "./finding.ts";

const HUGE = { tokens: 10_000, gross: 50_000 };
/** Files that are there for people or for tools. */
const NOT_FOR_THE_MODEL =
  /(^|\/)((licen[cs]e|notice|copying|readme|changelog)(\.\w+)?|__init__\.py|package(-lock)?\.json|requirements\.txt)$/i;

export function checkBundledFiles({ entry, files }: MeasuredSkill): Remark[] {
  return files.flatMap(({ path, tokens = 0, referenced }) => {
    const place = { file: join(entry.skill.folder ?? "", path), line: 1 };
    const remarks: Remark[] = [];
    if (!referenced && !NOT_FOR_THE_MODEL.test(path)) {
      remarks.push({
        ...place,
        code: "T3-UNREFERENCED",
        severity: "low",
        message: `Nothing that the skill leads to names ${path}, so the model has no reason to open it.`,
        fix: "Say in SKILL.md when to use it, or delete it.",
        saves: 0,
      });
    }
    if (tokens > HUGE.tokens) {
      remarks.push({
        ...place,
        code: "T3-HUGE",
        severity: isScript(path) || !referenced ? "low" : tokens > HUGE.gross ? "high" : "medium",
        message: `${path} has about ${grouped(tokens)} tokens. Reading it whole can force a compaction mid-task.`,
        fix: isScript(path)
          ? "Tell the model to run it, not to read it."
          : "Split it by topic, or tell the model what to search it for.",
        saves: tokens - HUGE.tokens,
      });
    }
    return remarks;
  });
}

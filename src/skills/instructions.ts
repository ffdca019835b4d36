/** Counts and prices the always-on text that is not a skill, and gathers the findings of the instruction files. */

import { isAtOrUnder } from "../lib/files.ts";
import { compareUrgency, measureSections, priceRemark, type SkillFinding } from "./audit.ts";
import type { AlwaysOnText } from "./capability.ts";
import { type AuditContext, shortenPath } from "./context.ts";
import { computeTierRates, priceTokens } from "./cost.ts";
import type { TokenCounter } from "./counter.ts";
import type { BodySection } from "./findings/finding.ts";
import { checkInstructions, type InstructionSubject } from "./findings/instructions.ts";
import { explainWithholding } from "./privacy.ts";

export interface TextAudit {
  kind: AlwaysOnText["kind"];
  path: string;
  tokens: number | undefined;
  always_on: boolean;
  note: string | undefined;
  /** The cost is undefined for an unpriced model, and for text that is not always on. */
  monthly_usd: number | undefined;
  /** Both lists are empty for text that is not an instruction file, and for a file that may not be quoted. */
  sections: BodySection[];
  findings: SkillFinding[];
}

export function auditTexts(context: AuditContext, texts: AlwaysOnText[], { estimate }: TokenCounter): TextAudit[] {
  const rates = computeTierRates(context);
  const seen: InstructionSubject["seen"] = new Map();
  return texts.map(({ kind, path, text, unless, source, namedBy }) => {
    const tokens = text === undefined ? undefined : estimate(text);
    const audit: TextAudit = {
      kind,
      path: shortenPath(context, path),
      tokens,
      always_on: !unless,
      note: unless,
      monthly_usd: unless || tokens === undefined ? undefined : priceTokens(tokens, rates.t1),
      sections: [],
      findings: [],
    };
    if (!source || !tokens) return audit;
    const withheld = explainWithholding(context, path, namedBy);
    if (withheld) return { ...audit, note: unless ?? `not examined: it ${withheld}` };

    const sections = measureSections(source, tokens, estimate);
    const remarks = checkInstructions({
      name: audit.path,
      lines: source.body.split("\n"),
      firstLine: source.bodyLine,
      tokens,
      sections,
      projectRoot: !unless && isAtOrUnder(context.root, path) ? context.root : undefined,
      // A file that loads only on a condition is not sent with the others, so it repeats none of them.
      seen: unless ? new Map() : seen,
      estimate,
    });
    const rate = unless ? ({ usd: rates.load, per: "read" } as const) : ({ usd: rates.t1, per: "month" } as const);
    return {
      ...audit,
      sections,
      findings: remarks.map((one) => priceRemark(one, audit.path, rate)).sort(compareUrgency),
    };
  });
}

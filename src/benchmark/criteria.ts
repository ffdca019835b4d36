import { type Static, Type } from "@sinclair/typebox";

/** An answer's values are split at commas, so a value that holds one could never be given. */
const Spelling = Type.String({ pattern: "^[^,\\r\\n]+$" });

export const CriteriaSchema = Type.Object({
  type: Type.Literal("weighted_checklist"),
  context: Type.String(),
  checklist: Type.Array(
    Type.Object({
      name: Type.String(),
      description: Type.String(),
      max_score: Type.Number({ exclusiveMinimum: 0, description: "The item's weight" }),
      critical: Type.Optional(Type.Boolean({ description: "Unless this item is fully right, the answer fails" })),
      field: Type.Optional(
        Type.String({ pattern: "^[A-Za-z][\\w -]*$", description: "The label of the line that answers this item" }),
      ),
      expected: Type.Optional(
        Type.Array(Type.Union([Spelling, Type.Array(Spelling, { minItems: 1 })]), {
          minItems: 1,
          description: "The values on that line. An inner list holds the spellings of one value",
        }),
      ),
    }),
    { minItems: 1 },
  ),
});
export type Criteria = Static<typeof CriteriaSchema>;

export interface Score {
  /** The score from 0 to 1, over the items that have a `field` and `expected`. Undefined if none has. */
  score: number | undefined;
  /** `pass`: every such item is right. `fail`: a critical one is not fully right, or nothing is right at all. */
  verdict: "pass" | "partial" | "fail" | undefined;
}

const LIST_MARKERS = /^(?:[\s>#*+•-]|\d+[.)])+/;
const OPENING_MARKS = /^[*_`"'“‘]+/;
const CLOSING_MARKS = /[*_`"'”’.]+$/;

export function scoreAnswer(answer: string, { checklist }: Criteria): Score {
  const lines = parseLabelledLines(answer);
  const marks = checklist.flatMap(({ field, expected, max_score, critical }) =>
    field && expected
      ? [{ credit: measureOverlap(lines.get(normaliseValue(field)) ?? [], expected), max_score, critical }]
      : [],
  );
  if (marks.length === 0) return { score: undefined, verdict: undefined };

  const earned = marks.reduce((sum, mark) => sum + mark.credit * mark.max_score, 0);
  const score = earned / marks.reduce((sum, mark) => sum + mark.max_score, 0);
  const missed = marks.filter((mark) => mark.credit < 1);
  if (missed.length === 0) return { score, verdict: "pass" };
  return { score, verdict: score === 0 || missed.some((mark) => mark.critical) ? "fail" : "partial" };
}

/** The values of each `LABEL: a, b` line, by label. A later line replaces an earlier one. */
function parseLabelledLines(answer: string): Map<string, string[]> {
  const lines = new Map<string, string[]>();
  for (const [, label = "", values = ""] of answer.matchAll(/^(.*?):(.*)$/gm)) {
    lines.set(normaliseValue(label.replace(LIST_MARKERS, "")), values.split(",").map(normaliseValue).filter(Boolean));
  }
  return lines;
}

/** Overlap over union, so that a wrong value costs credit just as a missing one does. */
function measureOverlap(given: string[], expected: (string | string[])[]): number {
  const wanted = expected.map((value) => [value].flat().map(normaliseValue));
  const found = wanted.filter((spellings) => spellings.some((spelling) => given.includes(spelling)));
  const wrong = new Set(given).difference(new Set(wanted.flat()));
  return found.length / (wanted.length + wrong.size);
}

/** Normalises a value. Punctuation is removed only from the ends, because `_` and `.` inside a name belong to it. */
function normaliseValue(text: string): string {
  return text.toLowerCase().replace(/\s/g, "").replace(OPENING_MARKS, "").replace(CLOSING_MARKS, "");
}

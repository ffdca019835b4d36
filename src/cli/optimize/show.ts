/** What `optimize` says before its diff. */
import { nameClient, otherLeverSections, planSection } from "../../analysis/forecast/plan-sections.ts";
import type { AppliedLever } from "../../store/applied.ts";
import { blocksOf, type Section, text } from "../../view/page.ts";
import { say } from "../output.ts";
import { printSections } from "../page.ts";
import type { Decision, Tried } from "./decide.ts";

const RESULT_WORDS: Record<Tried["result"], string> = {
  confirmed: "works",
  unconfirmed: "unconfirmed",
  failed: "left out",
};

/** The plan and its trials come last, next to the diff and the question. */
export function showDecision({ advice, taken, dropped }: Decision, earlier: AppliedLever[]): void {
  const plan = planSection(advice);
  const blocks =
    taken.length === 0 && earlier.length + dropped.length > 0
      ? [text("Nothing more is worth changing.", "verdict")]
      : blocksOf(plan).filter((block) => block.kind !== "text" || block.tone !== "command");
  printSections([
    ...otherLeverSections(advice),
    ...listLevers("Applied earlier", earlier, (one) => [one.applied_utc.slice(0, 10), one.change]),
    { ...plan, blocks },
    ...listLevers("Tried offline first", [...taken, ...dropped], (one) => [RESULT_WORDS[one.result], one.evidence]),
  ]);
  say();
}

function listLevers<Lever extends Pick<Tried, "lever" | "client">>(
  title: string,
  levers: Lever[],
  describe: (lever: Lever) => string[],
): Section[] {
  const lines = levers.map((one) => `- ${one.lever} on ${nameClient(one.client)}, ${describe(one).join(": ")}`);
  return lines.length > 0 ? [{ title, blocks: lines.map((line) => text(line)) }] : [];
}

/** What `optimize` says before its diff. */

import { buildOtherLeverSections, buildPlanSection, nameClient } from "../../analysis/forecast/plan-sections.ts";
import { CONFIGURABLE_CLIENTS } from "../../clients/table.ts";
import { dollars } from "../../lib/format.ts";
import { dayOf } from "../../lib/local-time.ts";
import type { AppliedLever } from "../../store/applied.ts";
import { type Section, text } from "../../view/page.ts";
import { say } from "../output.ts";
import { printSections } from "../page.ts";
import type { OptimizeDecision, TriedChoice } from "./decide.ts";

const RESULT_WORDS: Record<TriedChoice["result"], string> = {
  confirmed: "works",
  unconfirmed: "unconfirmed",
  failed: "left out",
};

/** Of the levers that are not in the plan, it shows those that the user can apply by hand. */
export function showDecision({ advice, taken, dropped }: OptimizeDecision, earlier: AppliedLever[]): void {
  const plan = buildPlanSection(advice);
  const blocks =
    taken.length === 0 && earlier.length + dropped.length > 0
      ? [
          text(
            dropped.length > 0 ? "Nothing can be changed: see what was left out." : "Nothing more is worth changing.",
            "verdict",
          ),
        ]
      : plan.blocks;
  printSections([
    ...listLevers("Applied earlier", earlier, (one) => [dayOf(Date.parse(one.applied_utc)), one.change]),
    {
      ...plan,
      blocks: [
        ...blocks,
        text("For the levers that it leaves out, run: token-optimizer forecast --all-projects --verbose", "note"),
      ],
    },
    ...buildOtherLeverSections({
      ...advice,
      levers: advice.levers.filter(
        ({ verdict, risk }) => ["manual", "blocked"].includes(verdict) || (verdict === "what_if" && risk !== "quality"),
      ),
    }),
    ...listLevers("Tried offline first", [...taken, ...dropped], (one) => [RESULT_WORDS[one.result], one.evidence]),
  ]);
  say();
}

/** The diff can push the plan off the screen, so the question says again what is at stake. */
export function wordQuestion({ advice: { plan }, taken }: OptimizeDecision): string | undefined {
  if (taken.length === 0) return undefined;
  const levers = [...new Set(taken.map(({ lever }) => lever))].join(", ");
  const usd = plan.monthly_saving_usd.expected;
  return `Apply ${levers}${usd === 0 ? "" : `, to ${usd > 0 ? "save" : "lose"} an estimated ${dollars(Math.abs(usd))} a month`}?`;
}

/** Says why, for each lever that the user named and that is neither applied nor listed with a reason. */
export function explainUnapplied(
  { advice, taken, dropped }: OptimizeDecision,
  earlier: AppliedLever[],
  named: string[],
): string[] {
  return [...new Set(named)].flatMap((id) => {
    const verdicts = advice.levers.filter((row) => row.id === id).map(({ verdict }) => verdict);
    const isListed = [...taken, ...dropped, ...earlier].some(({ lever }) => lever === id);
    if (isListed || verdicts.includes("manual") || verdicts.includes("blocked")) return [];
    return verdicts.includes("loses")
      ? `${id} was not applied, as it would lose money. To apply it anyway, pass --with ${id}.`
      : `${id} was not applied: it finds nothing to change for your clients and conversations.`;
  });
}

function listLevers<Lever extends Pick<TriedChoice, "lever" | "client" | "profile">>(
  title: string,
  levers: Lever[],
  describe: (lever: Lever) => string[],
): Section[] {
  const name = ({ client, profile }: Lever): string =>
    nameClient(
      client,
      profile === CONFIGURABLE_CLIENTS.find(({ id }) => id === client)?.home.findUsual(Bun.env) ? undefined : profile,
    );
  const lines = levers.map((one) => `- ${one.lever} on ${name(one)}, ${describe(one).join(": ")}`);
  return lines.length > 0 ? [{ title, blocks: lines.map((line) => text(line)) }] : [];
}

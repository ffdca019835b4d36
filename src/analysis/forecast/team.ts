/** Adds up the plans in a team's exports, and ranks the levers and the people. */
import { estimatedShare, estimatedUsd } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { type Page, type Section, text } from "../../view/page.ts";
import type { Summary } from "../report/summary.ts";
import type { ExportedPlan } from "./exported-plan.ts";
import { type LeverRow, listTaken, type Plan, rankRows, type Saving } from "./plan.ts";
import { describeRange, describeSaving, nameClient } from "./plan-sections.ts";
import { addRanges, scaleRange } from "./range.ts";

export interface TeamForecast {
  scope: string;
  basis: "estimated";
  /** `people` is how many have the lever in their plan. */
  levers: (Pick<LeverRow, "id" | "client" | "risk" | "recommended" | "in_plan"> & Saving & { people: number })[];
  plan: Pick<Plan, "levers" | "baseline_usd" | "subscriptions"> & Saving;
  people: ({ label: string; levers: string[]; baseline_usd: number } & Saving)[];
  /** The exports that were written without a plan, and so count for nothing. */
  without_plan: string[];
}

type Amounts = Omit<Saving, "share_of_bill">;

/** `name` stands in for an export's missing label. The ends of ranges are added, which is the widest that they can be. */
export function mergePlans(exports: { name: string; summary: Summary }[]): TeamForecast {
  const plans = exports.flatMap(({ name, summary }) =>
    (summary.plans ?? []).map((plan) => ({ ...plan, label: plan.label ?? summary.label ?? name })),
  );
  const baseline = sum(plans.map(({ baseline_usd }) => baseline_usd));
  const groups = Map.groupBy(
    plans.flatMap(({ levers }) => levers),
    ({ id, client, risk }) => `${id} ${client} ${risk}`,
  );
  const levers = rankRows([...groups.values()].map((rows) => addRows(rows, baseline)));
  return {
    scope: `${plural(exports.length, "export")}, added up`,
    basis: "estimated",
    levers,
    plan: {
      levers: listTaken(levers),
      baseline_usd: baseline,
      ...addSavings(plans, baseline),
      subscriptions: [...new Set(plans.flatMap(({ subscriptions }) => subscriptions))],
    },
    people: plans
      .map((plan) => ({
        label: plan.label,
        levers: listTaken(plan.levers),
        baseline_usd: plan.baseline_usd,
        ...addSavings([plan], plan.baseline_usd),
      }))
      .sort((a, b) => b.monthly_saving_usd.expected - a.monthly_saving_usd.expected),
    without_plan: exports.filter(({ summary }) => !summary.plans?.length).map(({ name }) => name),
  };
}

export function teamPage(team: TeamForecast): Page {
  const people: Section = {
    title: "Who would save most",
    blocks: [
      {
        kind: "table",
        titles: ["person", ">a month", ">of their bill", "levers"],
        rows: team.people.map(({ label, monthly_saving_usd: monthly, share_of_bill: share, levers }) => [
          label,
          estimatedUsd(monthly.expected),
          estimatedShare(share.expected),
          levers.join(", ") || "none",
        ]),
      },
    ],
  };
  const sections = [teamPlanSection(team), ...(team.people.length > 0 ? [people] : [])];
  return { title: "token-optimizer forecast", subtitle: team.scope, sections };
}

function teamPlanSection({ plan, levers, people, without_plan: missing }: TeamForecast): Section {
  const items = levers.flatMap(({ id, client, risk, in_plan: part, people: count }) =>
    part
      ? {
          label: `${id} on ${nameClient(client)}`,
          values: [estimatedUsd(part.monthly_saving_usd.expected), estimatedShare(part.share_of_bill.expected)],
          share: Math.max(0, part.share_of_bill.expected),
          lines: [
            `for ${count} of ${people.length}; ${describeRange(part.monthly_saving_usd, dollars)}; risk: ${risk}`,
          ],
        }
      : [],
  );
  const nothing = plan.baseline_usd > 0 ? "Nothing worth changing." : "No verdict: no export has a priced plan.";
  return {
    title: "The team's plan",
    blocks: [
      text(items.length > 0 ? `Everyone's plans together would save ${describeSaving(plan)}.` : nothing, "verdict"),
      plan.subscriptions.length > 0 && text("On a subscription, dollars stand for usage, and not for a bill."),
      items.length > 0 && { kind: "ranking", items },
      items.length > 0 && text("Each person applies their own with token-optimizer optimize.", "note"),
      missing.length > 0 &&
        text(`Left out, for holding no plan: ${missing.join(", ")}. Export again with this release.`, "warning"),
    ],
  };
}

function addRows(rows: ExportedPlan["levers"], baseline: number): TeamForecast["levers"][number] {
  const { id, client, risk } = rows[0] as ExportedPlan["levers"][number];
  const parts = rows.flatMap(({ in_plan }) => in_plan ?? []);
  return {
    id,
    client,
    risk,
    recommended: rows.some(({ recommended }) => recommended),
    ...addSavings(rows, baseline),
    in_plan: parts.length > 0 ? addSavings(parts, baseline) : undefined,
    people: parts.length,
  };
}

function addSavings(amounts: Amounts[], baseline: number): Saving {
  const total = addRanges(amounts.map(({ saving_usd }) => saving_usd));
  return {
    saving_usd: total,
    monthly_saving_usd: addRanges(amounts.map(({ monthly_saving_usd }) => monthly_saving_usd)),
    share_of_bill: scaleRange(total, baseline && 1 / baseline),
  };
}

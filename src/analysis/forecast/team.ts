/** Adds up the plans in a team's exports, and ranks the levers and the people. */
import { estimatedShare, estimatedUsd } from "../../core/figure.ts";
import { dollars } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { type Page, type Section, text } from "../../view/page.ts";
import type { ReportSummary } from "../report/summary.ts";
import type { ExportedPlan } from "./exported-plan.ts";
import { findMonthlyFactor, type LeverRow, listTaken, type Saving, type SavingsPlan } from "./plan.ts";
import { describeRange, describeSaving, nameClient } from "./plan-sections.ts";
import { addRanges, scaleRange } from "./range.ts";

export interface TeamForecast {
  scope: string;
  basis: "estimated";
  /** `people` is how many have the lever in their plan. */
  levers: (Pick<LeverRow, "id" | "client" | "risk" | "recommended" | "in_plan"> & Saving & { people: number })[];
  plan: Pick<SavingsPlan, "levers" | "baseline_usd" | "subscriptions"> & Saving & { monthly_baseline_usd: number };
  people: ({ label: string; levers: string[]; baseline_usd: number } & Saving)[];
  /** The exports that were written without a plan, and so add nothing. */
  without_plan: string[];
}

type Amounts = Omit<Saving, "share_of_bill">;

/**
 * Adds up the plans. `name` is used if an export has no label. The ends of ranges are added, which gives the widest
 * range. People's histories differ in length, so shares are of a month's bill.
 */
export function mergePlans(exports: { name: string; summary: ReportSummary }[]): TeamForecast {
  const plans = exports.flatMap(({ name, summary }) =>
    (summary.plans ?? []).map((plan) => ({ ...plan, label: plan.label ?? summary.label ?? name })),
  );
  const monthlyBill = sum(plans.map(findMonthlyBill));
  const groups = Map.groupBy(
    plans.flatMap(({ levers, label }) => levers.map((row) => ({ ...row, label }))),
    ({ id, client, risk }) => `${id} ${client} ${risk}`,
  );
  const findWorth = (row: TeamForecast["levers"][number]): number => (row.in_plan ?? row).monthly_saving_usd.expected;
  const levers = [...groups.values()]
    .map((rows) => addRows(rows, monthlyBill))
    .sort((a, b) => Number(!a.in_plan) - Number(!b.in_plan) || findWorth(b) - findWorth(a));
  return {
    scope: `${plural(exports.length, "export")}, added up`,
    basis: "estimated",
    levers,
    plan: {
      levers: listTaken(levers),
      baseline_usd: sum(plans.map(({ baseline_usd }) => baseline_usd)),
      monthly_baseline_usd: monthlyBill,
      ...addSavings(plans, monthlyBill),
      subscriptions: [...new Set(plans.flatMap(({ subscriptions }) => subscriptions))],
    },
    // A person has a plan for each of their machines.
    people: [...Map.groupBy(plans, ({ label }) => label)]
      .map(([label, own]) => ({
        label,
        levers: listTaken(own.flatMap((plan) => plan.levers)),
        baseline_usd: sum(own.map(({ baseline_usd }) => baseline_usd)),
        ...addSavings(own, sum(own.map(findMonthlyBill))),
      }))
      .sort((a, b) => b.monthly_saving_usd.expected - a.monthly_saving_usd.expected),
    without_plan: exports.filter(({ summary }) => !summary.plans?.length).map(({ name }) => name),
  };
}

export function buildTeamPage(team: TeamForecast): Page {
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
  const sections = [buildTeamPlanSection(team), ...(team.people.length > 0 ? [people] : [])];
  return { title: "token-optimizer forecast", subtitle: team.scope, sections };
}

function buildTeamPlanSection({ plan, levers, people, without_plan: missing }: TeamForecast): Section {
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
      items.length > 0 &&
        text(
          "token-optimizer policy rolls out what suits everybody. Each person applies the rest with optimize.",
          "note",
        ),
      missing.length > 0 &&
        text(`Left out, for holding no plan: ${missing.join(", ")}. Export again with this release.`, "warning"),
    ],
  };
}

function addRows(
  rows: (ExportedPlan["levers"][number] & { label: string })[],
  monthlyBill: number,
): TeamForecast["levers"][number] {
  const { id, client, risk } = rows[0] as ExportedPlan["levers"][number];
  const parts = rows.flatMap(({ in_plan }) => in_plan ?? []);
  return {
    id,
    client,
    risk,
    recommended: rows.some(({ recommended }) => recommended),
    ...addSavings(rows, monthlyBill),
    in_plan: parts.length > 0 ? addSavings(parts, monthlyBill) : undefined,
    people: new Set(rows.flatMap(({ in_plan, label }) => (in_plan ? label : []))).size,
  };
}

function addSavings(amounts: Amounts[], monthlyBill: number): Saving {
  const monthly = addRanges(amounts.map(({ monthly_saving_usd }) => monthly_saving_usd));
  return {
    saving_usd: addRanges(amounts.map(({ saving_usd }) => saving_usd)),
    monthly_saving_usd: monthly,
    share_of_bill: scaleRange(monthly, monthlyBill && 1 / monthlyBill),
  };
}

/**
 * Returns a plan's monthly bill. If it does not give its days, they are inferred from any saving, or else taken to be a
 * month.
 */
function findMonthlyBill(plan: ExportedPlan): number {
  if (plan.days !== undefined) return plan.baseline_usd * findMonthlyFactor(plan.days);
  const known = [plan, ...plan.levers].find(({ saving_usd }) => saving_usd.expected !== 0);
  return plan.baseline_usd * (known ? known.monthly_saving_usd.expected / known.saving_usd.expected : 1);
}

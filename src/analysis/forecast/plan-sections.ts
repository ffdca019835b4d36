/** The plan and the levers that it leaves out, in words. */

import { CLIENTS } from "../../clients/table.ts";
import { estimatedShare, estimatedUsd } from "../../core/figure.ts";
import type { Risk } from "../../core/lever.ts";
import type { Meter } from "../../core/meters.ts";
import type { EstimateRange } from "../../ledger/capabilities.ts";
import { dollars, grouped, percent } from "../../lib/format.ts";
import { shortenHome } from "../../lib/home.ts";
import { addUp } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { type Ranking, type Section, type Text, text } from "../../view/page.ts";
import type { LeverVerdict } from "./client-plan.ts";
import type { Headline } from "./headline.ts";
import {
  type Advice,
  findMonthlyFactor,
  type LeverRow,
  type MeterRow,
  MIN_DAYS,
  type Saving,
  type SavingsPlan,
} from "./plan.ts";
import { NOTHING } from "./range.ts";

const RISKS: Record<Risk, string> = {
  none: "no risk to the work",
  context: "the model sees less",
  quality: "risks the quality of the work",
};

/** The verdicts of the levers that are listed as left out. */
const REASONS: Partial<Record<LeverVerdict, string>> = {
  overlaps: "adds too little to the plan's levers",
  could_lose: "could lose money",
  too_small: "saves too little",
  loses: "would lose money",
  left_out: "you left it out",
  little_history: "too little history to tell",
  unpriced: "too few requests have a price",
};

/** The verdicts of the levers that would pay, but only if the user acts or agrees. */
const BY_HAND: LeverVerdict[] = ["manual", "blocked", "what_if"];

const MAX_FINDINGS = 8;
/** A finding that costs less than this share of what the plan saves is not worth a row. */
const LEAST_FINDING_SHARE = 0.005;
const METER_WORDS: Record<Meter, string> = {
  usd: "if tokens count as the API prices them",
  reads_free: "if cache reads are free",
};
const LEARNED_WORDS: Record<Meter, string> = {
  usd: "this limit counts tokens as the API prices them",
  reads_free: "cached reads do not count against this limit",
};
const SOURCE_WORDS: Record<MeterRow["source"], string> = {
  flag: "as you said",
  logs: "from the logs",
  assumed: "assumed",
};

/** Builds the plan's section. With `isBrief`, it leaves out each change's caveat and assumption. */
export function buildPlanSection(advice: Advice, isBrief = false): Section {
  const { plan, levers } = advice;
  const taken = groupTaken(levers).map((rows) => describeRow(rows, addSavings(rows), isBrief));
  const isPaying = taken.length > 0;
  const leading = isPaying && findLeadingMeter(plan);
  return {
    title: "The plan",
    blocks: [
      text(summarisePlan(advice), "verdict"),
      ...(isPaying ? plan.meters : []).map((meter) => describeLimit(meter, meter === leading)),
      leading && text(`At API prices, which are not what you pay, it is ${describeSaving(plan)}.`),
      isPaying && { kind: "ranking", items: taken },
      isPaying && describeCompactions(plan),
      isBrief && describeBlocked(levers),
      plan.meters.length > 0 && text(describeBilling(plan.meters), "note"),
      isPaying &&
        !isBrief &&
        text(`Each has its saving a month, and its share of the bill. ${describeMonth(plan)}`, "note"),
    ],
  };
}

/** Builds the section on further steps, or none if there is no such step. */
export function buildFurtherStepsSections({ plan }: Advice): Section[] {
  const hasOneClient = plan.meters.length === 1;
  const rows = plan.further_steps.map(({ id, changes, monthly_saving_usd: monthly, total }) => [
    id,
    estimatedUsd(monthly.expected),
    estimatedUsd(total.monthly_saving_usd.expected),
    estimatedShare(total.share_of_bill.expected),
    // Only the first client's change is worded. The others are alike, and are listed among the what-ifs.
    `${changes[0]?.change}${hasOneClient ? "" : changes.length > 1 ? ", and the like elsewhere" : ` (${nameClient(changes[0]?.client ?? "")})`}`,
  ]);
  const titles = ["--with", ">adds a month", ">running total", ">of the bill", "change"];
  const title = "Further steps, which risk the quality of the work and are applied only if named";
  return rows.length > 0 ? [{ title, blocks: [{ kind: "table", titles, rows }] }] : [];
}

/** `command` applies the plan. */
export function wordHeadline(advice: Advice, command: string): Omit<Headline, "day" | "scope"> {
  const changes = groupTaken(advice.levers).map(wordChanges);
  const shares = advice.plan.meters.flatMap(({ client, profile: home, share_of_limit: range, readings }) =>
    range ? { client, home, share: Math.max(0, readings ? range.low : range.expected) } : [],
  );
  return { text: summarisePlan(advice), changes, shares, command: changes.length > 0 ? command : undefined };
}

function summarisePlan({ plan, levers }: Advice): string {
  if (plan.verdict === "nothing worth changing")
    return "Nothing worth changing: no lever that we can apply is sure enough to pay.";
  if (plan.verdict === "no data") {
    return levers.some(({ verdict }) => verdict === "unpriced")
      ? "No verdict: too few conversations used a model with a price. Give the others one under prices in the config."
      : "No verdict: it takes two priced conversations, to choose settings on one and try them on the other.";
  }
  const changes = plural(levers.filter(({ in_plan }) => in_plan).length, "change");
  const meter = findLeadingMeter(plan);
  return `${changes} would save ${meter ? wordLimit(meter) : describeSaving(plan)}.`;
}

/**
 * Finds the limit that a plan leads with: that of its dearest profile, if that is on a subscription and gains from it.
 */
function findLeadingMeter({ meters: [first] }: SavingsPlan): MeterRow | undefined {
  return first?.share_of_limit?.high ? first : undefined;
}

function wordLimit({ client, profile, share_of_limit: share = NOTHING }: MeterRow): string {
  return `an estimated ${describeRange(share, percent)} of what you use of your ${nameClient(client, profile)} limit`;
}

function describeLimit(meter: MeterRow, isLeading: boolean): Text | undefined {
  if (!meter.share_of_limit?.high) return undefined;
  const readings = Object.entries(meter.readings ?? {}).map(
    ([id, share]) => `${percent(share)} ${METER_WORDS[id as Meter]}`,
  );
  const sentences = [
    ...(isLeading ? [] : [`It saves ${wordLimit(meter)}.`]),
    ...(readings.length > 0 ? [`That limit's formula is not published: ${readings.join(", and ")}.`] : []),
    ...(meter.learned
      ? [`Your own percentages show that ${LEARNED_WORDS[meter.learned]}, and the plan goes by that.`]
      : []),
  ];
  return sentences.length > 0 ? text(sentences.join(" ")) : undefined;
}

/** Describes the best change that would save money, but that something other than the user's own choice blocks. */
function describeBlocked(levers: LeverRow[]): Text | undefined {
  const row = levers.find(
    ({ verdict, risk, needs_consent }) => verdict === "blocked" && risk !== "quality" && !needs_consent,
  );
  if (!row) return undefined;
  const saving = `${estimatedUsd(row.monthly_saving_usd.expected)} a month`;
  return text(`${row.id} on ${nameClient(row.client, row.profile)} would save ${saving}, but ${row.obstacle}.`);
}

function describeBilling(meters: MeterRow[]): string {
  const parts = meters.map(
    ({ client, profile, billing, source }) =>
      `${billing === "api" ? "by the token" : "a subscription"} for ${nameClient(client, profile)} (${SOURCE_WORDS[source]})`,
  );
  const advice = meters.every(({ source }) => source === "flag") ? "" : " If that is wrong, pass --billing.";
  return `Billing: ${parts.join(", ")}.${advice}`;
}

function describeCompactions({ compactions: { today, planned }, days }: SavingsPlan): Text | undefined {
  const count = (total: number): string => {
    const monthly = total * findMonthlyFactor(days);
    return monthly < 10 ? `${Number(monthly.toFixed(1))}` : grouped(monthly);
  };
  const [before, after] = [today, planned].map(
    ({ total, mid_turn }) => `${count(total)} (${count(mid_turn)} in mid-turn)`,
  );
  return before === after ? undefined : text(`Summaries a month go from about ${before} to ${after}.`);
}

/** Groups the plan's changes. One that loses money alone is shown together with those that make it pay. */
function groupTaken(levers: LeverRow[]): LeverRow[][] {
  const taken = levers.filter(({ in_plan }) => in_plan);
  const findPartner = (row: LeverRow): LeverRow | undefined =>
    (row.in_plan?.saving_usd.expected ?? 0) < 0
      ? taken.find(
          ({ id, client, profile }) => row.pays_with?.includes(id) && client === row.client && profile === row.profile,
        )
      : undefined;
  return [...Map.groupBy(taken, (row) => findPartner(row) ?? row).values()]
    .map((rows) => rows.toReversed())
    .sort((a, b) => addSavings(b).saving_usd.expected - addSavings(a).saving_usd.expected);
}

function addSavings(rows: LeverRow[]): Saving {
  return addUp(rows.flatMap(({ in_plan }) => in_plan ?? []));
}

function wordChanges(rows: LeverRow[]): string {
  return rows.map(({ change, id }) => change ?? id).join(". ");
}

export function describeSaving({ monthly_saving_usd: monthly, share_of_bill: share }: Saving): string {
  return `an estimated ${dollars(monthly.expected)} a month, ${percent(share.expected)} of the bill (${describeRange(share, percent)})`;
}

export function buildOtherLeverSections({ levers, findings, plan }: Advice): Section[] {
  const leastUsd = LEAST_FINDING_SHARE * plan.monthly_saving_usd.expected;
  const shown = findings.filter(({ monthly_cost_usd: usd = Infinity }) => usd >= leastUsd).slice(0, MAX_FINDINGS);
  const unasked = new Set(levers.flatMap(({ id, verdict }) => (verdict === "not_asked" ? id : [])));
  const others = levers.filter(({ in_plan, change }) => !in_plan && change);
  const whatIfs = others.filter(({ risk, verdict }) => risk === "quality" && verdict !== "left_out");
  const byHand = others.filter((row) => BY_HAND.includes(row.verdict) && !whatIfs.includes(row));
  const refused = others.filter((row) => !whatIfs.includes(row) && !byHand.includes(row));
  const rank = (rows: LeverRow[]): Ranking => ({
    kind: "ranking",
    items: rows.map((row) => describeRow([row], row)),
  });
  const sections: (Section | false)[] = [
    byHand.length + shown.length > 0 && {
      title: "What only you can change",
      blocks: [
        byHand.length > 0 && rank(byHand),
        shown.length > 0 && {
          kind: "table",
          titles: [">costs a month", "finding"],
          rows: shown.flatMap(({ monthly_cost_usd: monthly, text: words, command }) => [
            [estimatedUsd(monthly), words],
            ...(command ? [["", command]] : []),
          ]),
        },
        findings.length > shown.length && text(`--json has ${findings.length - shown.length} more.`, "note"),
      ],
    },
    whatIfs.length > 0 && {
      title: "What if the model were weaker",
      blocks: [
        rank(whatIfs),
        text("Each is priced alone here, and is applied only if named: optimize --with ID", "note"),
        ...[...unasked].map((id) => text(`To price ${id}, which takes longer: forecast --with ${id}`, "note")),
      ],
    },
    refused.length > 0 && {
      title: "Not in the plan",
      blocks: [
        {
          kind: "table",
          titles: ["lever", ">alone, a month", "why not"],
          rows: refused.map(({ id, client, profile, monthly_saving_usd: monthly, verdict }) => [
            `${id} on ${nameClient(client, profile)}`,
            estimatedUsd(verdict === "unpriced" ? undefined : monthly.expected),
            REASONS[verdict] ?? "",
          ]),
        },
        refused.some(({ verdict, saving_usd }) => verdict === "little_history" && saving_usd.expected > 0) &&
          text(
            "With too little history, a figure is what the lever would have saved on that history alone. To apply it anyway: optimize --with ID",
            "note",
          ),
      ],
    },
  ];
  return sections.filter((section) => section !== false);
}

export function nameClient(id: string, profile?: string): string {
  const name = CLIENTS.find((client) => client.id === id)?.name ?? id;
  return profile ? `${name} in ${shortenHome(profile, Bun.env)}` : name;
}

export function describeRange({ low, high }: EstimateRange, format: (value: number) => string): string {
  return `${format(low)} to ${format(high)}`;
}

/** Describes one change, or several on one profile that are shown as one. */
function describeRow(
  rows: LeverRow[],
  { monthly_saving_usd: monthly, share_of_bill: share }: Saving,
  isBrief = false,
): Ranking["items"][number] {
  const [row] = rows as [LeverRow];
  const ids = rows.map(({ id }) => id).join(" and ");
  const { risk } = rows.find((one) => one.risk !== "none") ?? row;
  const partners = rows.length === 1 && row.pays_with ? `; pays only with ${row.pays_with.join(" and ")}` : "";
  // A lever that the user named is listed even where the history cannot price it.
  const isPriced = monthly.low !== 0 || monthly.high !== 0;
  const range = isPriced ? describeRange(monthly, dollars) : "your history shows no effect";
  const lines = [
    `${ids} on ${nameClient(row.client, row.profile)}; ${range}; ${RISKS[risk]}${partners}`,
    ...(isBrief ? [] : rows).flatMap(({ caveat, assumption }) => [caveat, assumption && `Assumed: ${assumption}`]),
    row.manual_step && `By hand: ${row.manual_step}`,
    row.obstacle && `${row.needs_consent ? "Your own choice stays" : "We cannot apply it"}: ${row.obstacle}`,
    row.needs_consent &&
      `${row.obstacle ? "To replace your choice" : "It is applied only if named"}: token-optimizer optimize --with ${row.id}`,
  ];
  return {
    label: wordChanges(rows),
    values: [
      estimatedUsd(isPriced ? monthly.expected : undefined),
      estimatedShare(isPriced ? share.expected : undefined),
    ],
    share: Math.max(0, share.expected),
    lines: lines.filter((line) => typeof line === "string"),
  };
}

function describeMonth({ days, sampled_conversations: sampled }: SavingsPlan): string {
  const counted = days < MIN_DAYS ? `, counted as ${MIN_DAYS}` : "";
  const sample = sampled ? ` A sample of ${plural(sampled, "conversation")} was replayed.` : "";
  return `A month is 30 days at the pace of a history of ${plural(days, "day")}${counted}. Recent weeks weigh more.${sample}`;
}

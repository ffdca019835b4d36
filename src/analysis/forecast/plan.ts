/** The plan as data: what every lever would save on each client, and which of them to take. */
import type { Risk } from "../../core/lever.ts";
import type { Meter } from "../../core/meters.ts";
import type { Finding } from "../../ledger/advisor.ts";
import type { EstimateRange } from "../../ledger/capabilities.ts";
import type { Summary } from "../../ledger/totals.ts";
import type { Config } from "../../levers/table.ts";
import { addUp, sum } from "../../lib/statistics.ts";
import type { Fields } from "../../lib/values.ts";
import { loadFromLevers } from "../ledger.ts";
import {
  type ClientPlan,
  FURTHER_STEPS,
  type LeverAssessment,
  type LeverSelection,
  type LeverVerdict,
  planClient,
} from "./client-plan.ts";
import { loadAdvisedLevers } from "./levers.ts";
import type { Billing, ProfileSample } from "./profiles.ts";
import { addRanges, averageExpected, type Shares, scaleRange } from "./range.ts";
import { Study } from "./study.ts";

export interface Saving {
  /** The saving over the whole history. */
  saving_usd: EstimateRange;
  monthly_saving_usd: EstimateRange;
  /** The saving as a share of the plan's `baseline_usd`. */
  share_of_bill: EstimateRange;
}

/** One lever on one client. Its saving is what it would save alone. */
export interface LeverRow extends Saving {
  id: string;
  client: string;
  /** The client's folder, where the environment names several. */
  profile?: string;
  risk: Risk;
  /** The lever is in the plan because it saves money. */
  recommended: boolean;
  verdict: LeverVerdict;
  /** Top-level keys of the user's config. */
  values: Partial<Config>;
  change?: string;
  caveat?: string;
  assumption?: string;
  manual_step?: string;
  obstacle?: string;
  /** The lever would replace a value that the user chose, which needs `optimize --with`. */
  needs_consent?: boolean;
  /** What the lever adds to the plan's others. Only levers in the plan have it, and their expected values add up. */
  in_plan?: Saving;
  /** The lever saves nothing alone, and is in the plan together with these levers. */
  pays_with?: string[];
}

/** How one profile of a client is taken to be paid for. */
export interface MeterRow {
  client: string;
  profile?: string;
  /** The version of the installed client. */
  version?: string;
  billing: Billing;
  source: ProfileSample["billingSource"];
  /** On a subscription: the plan's saving as a share of what this profile uses of its limit. */
  share_of_limit?: EstimateRange;
  /** If the limit has no published formula: the expected share under each possible meter. */
  readings?: Partial<Record<Meter, number>>;
  /** The meter that the user's own percentages have shown to be right. It replaces `readings`. */
  learned?: Meter;
}

/** A lever that trades quality, on every client. Its saving is what it adds to the plan and to the steps before it. */
export interface FurtherStep extends Saving {
  id: string;
  changes: { client: string; profile?: string; change: string }[];
  /** The saving of the plan and of every step up to this one. */
  total: Saving;
}

export interface SavingsPlan extends Saving {
  /** With "no data", the history is too short, or too little of it has a price. */
  verdict: "pays" | "nothing worth changing" | "no data";
  /** The ids of the levers that are taken, the largest saving first. */
  levers: string[];
  /** What the history would cost on the installed clients, with the present settings. */
  baseline_usd: number;
  /** The days that the history covers. */
  days: number;
  /** The clients that run on a subscription, where dollars stand for usage. */
  subscriptions: string[];
  /** How each profile is paid for, the dearest first. */
  meters: MeterRow[];
  /** The billing of the dearest profile. Undefined if there is no profile. */
  billing: Billing | undefined;
  /** The share of the limit that is saved on the dearest profile with a subscription. */
  share_of_limit: EstimateRange | undefined;
  /** The number of compactions over the whole history, with the present settings and with the plan. */
  compactions: ClientPlan["compactions"];
  further_steps: FurtherStep[];
  /** How many conversations were replayed, if they are only a sample. */
  sampled_conversations: number | undefined;
}

export interface Advice {
  /** The levers in the plan come first, and then the others by their saving. */
  levers: LeverRow[];
  plan: SavingsPlan;
  /** What only the user can change. */
  findings: (Omit<Finding, "usd"> & { lever: string; client: string; cost_usd?: number; monthly_cost_usd?: number })[];
}

/** One profile's plan, without the replays that it was made from. */
interface ProfilePlan extends ClientPlan {
  meter: MeterRow;
  baselineUsd: number;
  findings: (Finding & { lever: string })[];
}

const DAY_MS = 86_400_000;
const MONTH_DAYS = 30;
/** A shorter history counts as this long, so that one busy afternoon is not taken for every day of a month. */
export const MIN_DAYS = 7;
const NO_COMPACTIONS = { today: { total: 0, mid_turn: 0 }, planned: { total: 0, mid_turn: 0 } };

/** Each row that has `in_plan` is a change to make. The findings quote no file until `detailFindings` is called. */
export async function makePlan(profiles: ProfileSample[], selection: LeverSelection = {}): Promise<Advice> {
  const plans = await planProfiles(profiles, selection);
  const summaries = profiles.flatMap(({ input }) => input.summaries);
  const [baseline, days] = [sum(plans.map(({ baselineUsd }) => baselineUsd)), countDays(summaries)];
  const describe = (usd: EstimateRange): Saving => ({
    saving_usd: usd,
    monthly_saving_usd: scaleRange(usd, findMonthlyFactor(days)),
    share_of_bill: scaleRange(usd, baseline && 1 / baseline),
  });
  const rows = rankRows(
    plans.flatMap((plan) =>
      plan.assessments.map((one) => toRow(one, plan.meter, (shares) => describe(toUsd(shares, plan)))),
    ),
  );
  const saving = addRanges(plans.map((plan) => toUsd(plan.saving, plan)));
  const meters = plans.map(({ meter }) => meter);
  const subscribed = meters.filter(({ billing }) => billing === "subscription");
  const sampled = sum(profiles.map(({ sample }) => sample.length));
  return {
    levers: rows,
    plan: {
      verdict: rows.some(({ in_plan }) => in_plan)
        ? "pays"
        : plans.every(({ doubt }) => doubt)
          ? "no data"
          : "nothing worth changing",
      levers: listTaken(rows),
      baseline_usd: baseline,
      ...describe(saving),
      days,
      subscriptions: [...new Set(subscribed.map(({ client }) => client))],
      meters,
      billing: meters[0]?.billing,
      share_of_limit: subscribed[0]?.share_of_limit,
      compactions: addUp([NO_COMPACTIONS, ...plans.map(({ compactions }) => compactions)]),
      further_steps: addUpSteps(plans, saving, describe),
      sampled_conversations: sampled < summaries.length ? sampled : undefined,
    },
    findings: plans
      .flatMap(({ meter: { client }, findings }) =>
        findings.map(({ usd, ...finding }) => ({
          ...finding,
          client,
          cost_usd: usd,
          monthly_cost_usd: usd && usd * findMonthlyFactor(days),
        })),
      )
      .sort((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0)),
  };
}

/** Adds what the findings quote from the user's files, which a stored plan must not hold. */
export async function detailFindings<Full extends Advice>(advice: Full): Promise<Full> {
  const advisors = advice.findings.some(({ path }) => path) ? await loadFromLevers("advisor") : {};
  const findings = advice.findings.map((one) => ({
    ...one,
    text: advisors[one.lever]?.detailFinding?.(one) ?? one.text,
  }));
  return { ...advice, findings };
}

/** Returns the factor that turns a figure for a history of this many days into one for a month. */
export function findMonthlyFactor(days: number): number {
  return MONTH_DAYS / Math.max(MIN_DAYS, days);
}

function rankRows<Row extends Pick<LeverRow, "in_plan" | "saving_usd">>(rows: Row[]): Row[] {
  const worth = (row: Row): number => (row.in_plan ?? row).saving_usd.expected;
  return rows.toSorted((a, b) => Number(!a.in_plan) - Number(!b.in_plan) || worth(b) - worth(a));
}

export function listTaken(rows: { id: string; in_plan?: object }[]): string[] {
  return [...new Set(rows.filter(({ in_plan }) => in_plan).map(({ id }) => id))];
}

async function planProfiles(profiles: ProfileSample[], selection: LeverSelection): Promise<ProfilePlan[]> {
  const levers = await loadAdvisedLevers(selection);
  const shared: Fields = {};
  return profiles.map((profile) => {
    const { input, sample, screened, isSeparate } = profile;
    const settled = isSeparate ? {} : shared;
    const study = profile.study ?? new Study(sample, levers, input);
    const hasUnpriced = input.summaries.some(({ totals }) => totals.rows.some((row) => row.unpriced_requests > 0));
    const plan = planClient(study, levers, { ...selection, settled, screened, hasUnpriced });
    for (const { part, proposal } of plan.assessments) Object.assign(settled, part && proposal?.values);
    return {
      ...plan,
      meter: describeMeter(profile, study.meters, plan.saving),
      baselineUsd: study.baselineUsd,
      findings: levers.flatMap(({ id, advisor }) =>
        (advisor.listFindings?.(study.simulator.ledger, input) ?? []).map((finding) => ({ ...finding, lever: id })),
      ),
    };
  });
}

/** Describes a profile's meter. If a limit has several possible meters, the range spans them. */
function describeMeter({ input, folder, billingSource }: ProfileSample, meters: Meter[], saving: Shares): MeterRow {
  const row = { client: input.client.id, profile: folder, version: input.version, source: billingSource };
  if (input.billing !== "subscription") return { ...row, billing: "api" };
  const readings = saving.slice(0, meters.length).map(({ expected }) => expected);
  if (readings.length === 1)
    return { ...row, billing: "subscription", share_of_limit: saving[0], learned: input.meter };
  return {
    ...row,
    billing: "subscription",
    share_of_limit: { low: Math.min(...readings), expected: averageExpected(saving), high: Math.max(...readings) },
    readings: Object.fromEntries(meters.map((meter, index) => [meter, readings[index]])),
  };
}

function addUpSteps(
  plans: ProfilePlan[],
  planned: EstimateRange,
  describe: (usd: EstimateRange) => Saving,
): FurtherStep[] {
  let total = planned;
  return FURTHER_STEPS.flatMap((id) => {
    const parts = plans.flatMap((plan) =>
      plan.furtherSteps.flatMap(({ lever, proposal: { change }, part }) =>
        lever.id === id ? { ...plan.meter, change, usd: toUsd(part, plan) } : [],
      ),
    );
    if (parts.length === 0) return [];
    const added = addRanges(parts.map(({ usd }) => usd));
    total = addRanges([total, added]);
    const changes = parts.map(({ client, profile, change }) => ({ client, profile, change }));
    return { id, changes, ...describe(added), total: describe(total) };
  });
}

function toUsd(shares: Shares, { baselineUsd }: ProfilePlan): EstimateRange {
  return scaleRange(shares.usd ?? shares[0], baselineUsd);
}

function toRow(
  assessment: LeverAssessment,
  { client, profile }: MeterRow,
  describe: (shares: Shares) => Saving,
): LeverRow {
  const { lever, proposal, risk, verdict, alone, part, paysWith } = assessment;
  const { values = {}, change, caveat, assumption, manualStep, obstacle, isReplaceable, needsConsent } = proposal ?? {};
  return {
    id: lever.id,
    client,
    profile,
    risk,
    recommended: verdict === "pays",
    verdict,
    ...describe(alone),
    in_plan: part && describe(part),
    pays_with: paysWith,
    values,
    change,
    caveat,
    assumption,
    manual_step: manualStep,
    obstacle,
    needs_consent: (obstacle ? isReplaceable : needsConsent && !part) || undefined,
  };
}

function countDays(summaries: Summary[]): number {
  const first = summaries.reduce((least, { totals }) => Math.min(least, totals.start ?? Infinity), Infinity);
  const last = summaries.reduce((most, { totals }) => Math.max(most, totals.end ?? -Infinity), -Infinity);
  return last < first ? 0 : Math.floor((last - first) / DAY_MS) + 1;
}

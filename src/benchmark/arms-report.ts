/** Medians for each arm, and the cost against the baseline wherever the two can be compared. */
import { UNAVAILABLE } from "../core/figure.ts";
import type { Prices } from "../core/prices.ts";
import { median, sum } from "../lib/statistics.ts";
import type { Fields } from "../lib/values.ts";
import { ARM_IDS } from "./arms.ts";
import { SCRIPTED } from "./record.ts";
import { countRunTokens, priceBenchmarkRun, type Runs } from "./results.ts";

export interface ArmsReport {
  runs: number;
  skipped_lines: number;
  cache_states: Record<string, number>;
  formulas: typeof FORMULAS;
  groups: ComparableRuns[];
}

/** Runs that may be compared with each other. */
export interface ComparableRuns {
  client: string;
  model: string;
  cache_state: string;
  scripted: boolean;
  /** Why the group has no percentages, if it has none. */
  refusal: string | undefined;
  arms: ArmSummary[];
}

interface ArmSummary {
  arm: string;
  runs: number;
  failures: number;
  retries: number | undefined;
  median_tokens: number | undefined;
  median_cost_usd: number | undefined;
  median_seconds: number | undefined;
  median_score: number | undefined;
  /** Runs whose answer missed a critical finding, or had nothing right. */
  failed_answers: number;
  /** One minus the arm's median cost divided by the baseline's, over the tasks that both have. */
  reduction: number | undefined;
}

const FORMULAS = {
  actor_cost: "sum over input, cache write, cache read and output of (tokens x that unit's rate)",
  total_cost: "parent cost + worker cost + external_service_charges",
  reduction: "1 - the arm's median total_cost / the baseline's, over the tasks that both have",
};
const SUCCESS = /^(completed?|success|ok|pass(ed)?|true)$/i;

export function summariseArms({ rows, skipped }: Runs, prices: Prices | undefined): ArmsReport | undefined {
  if (rows.length === 0) return undefined;
  const stateOf = (row: Fields): string => `${row.cache_state ?? "unknown"}`.toLowerCase();
  const groups = Map.groupBy(rows, (row) =>
    JSON.stringify([row.client, row.parent_model_requested, stateOf(row), isScripted(row)]),
  );
  return {
    runs: rows.length,
    skipped_lines: skipped,
    cache_states: Object.fromEntries([...Map.groupBy(rows, stateOf)].map(([state, own]) => [state, own.length])),
    formulas: FORMULAS,
    groups: [...groups.values()].map((own) => summariseGroup(own, stateOf(own[0] ?? {}), prices)),
  };
}

function summariseGroup(rows: Fields[], state: string, prices: Prices | undefined): ComparableRuns {
  const [first = {}] = rows;
  const costOf = (some: Fields[]): number | undefined =>
    median(listNumbers(some.map((row) => priceBenchmarkRun(row, prices))));
  const arms = Map.groupBy(rows, ({ arm }) => `${arm}`);
  const priced = (some: Fields[] = []): Fields[] => some.filter((row) => priceBenchmarkRun(row, prices) !== undefined);
  const baseline = priced(arms.get("baseline"));
  const models = [...new Set(rows.map((row) => `${row.parent_model_resolved ?? UNAVAILABLE}`))].filter(
    (model) => model !== UNAVAILABLE,
  );
  const refusal = explainIncomparable(first, state, models, costOf(baseline));

  const reductionOf = (own: Fields[]): number | undefined => {
    const shared = (some: Fields[], others: Fields[]): Fields[] =>
      some.filter((row) => others.some((other) => other.task_id === row.task_id));
    const [cost, base] = [costOf(shared(own, baseline)), costOf(shared(baseline, own))];
    return cost === undefined || !base ? undefined : 1 - cost / base;
  };
  const order = (arm: string): number => (ARM_IDS as string[]).indexOf(arm) + 1 || Infinity;
  return {
    client: `${first.client ?? UNAVAILABLE}`,
    model: models.join(", ") || UNAVAILABLE,
    cache_state: state,
    scripted: isScripted(first),
    refusal,
    arms: [...arms]
      .sort(([a], [b]) => order(a) - order(b))
      .map(([arm, own]) => {
        const field = (name: string): number[] => listNumbers(own.map((row) => row[name]));
        return {
          arm,
          runs: own.length,
          failures: own.filter(({ outcome }) => outcome !== undefined && !SUCCESS.test(`${outcome}`)).length,
          retries: field("retries").length > 0 ? sum(field("retries")) : undefined,
          median_tokens: median(listNumbers(own.map(countRunTokens))),
          median_cost_usd: costOf(own),
          median_seconds: median(field("elapsed_seconds")),
          median_score: median(field("evidence_score")),
          failed_answers: own.filter((row) => row.evidence_verdict === "fail").length,
          reduction: refusal || arm === "baseline" ? undefined : reductionOf(priced(own)),
        };
      }),
  };
}

function explainIncomparable(
  row: Fields,
  state: string,
  models: string[],
  baselineCost: number | undefined,
): string | undefined {
  if (isScripted(row)) return "These runs were scripted: their figures are made up, and show no saving.";
  if (!row.model_verification_source)
    return "These rows do not say whether the model was a real one, so no percentage is given.";
  if (!baselineCost) return "The baseline is zero or unavailable, so no percentage can be computed.";
  if (state !== "cold" && state !== "warm") return "The cache state is unknown, so no percentage is given.";
  return models.length > 1 ? "The runs were on different models, so no percentage is given." : undefined;
}

function isScripted(row: Fields): boolean {
  return `${row.model_verification_source}`.toLowerCase().includes(SCRIPTED);
}

function listNumbers(values: unknown[]): number[] {
  return values.filter((value) => typeof value === "number");
}

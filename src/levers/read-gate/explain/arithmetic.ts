/** The cost gate's sums and assumptions, spelt out for `explain` and `forecast`. */
import { CALL_TOKENS } from "../../../core/cost.ts";
import { PRICES_DATE } from "../../../core/prices.ts";
import { plural } from "../../../lib/text.ts";
import type { ReadAssessment } from "../assess.ts";
import type { GateConfig } from "../config.ts";
import { DENIAL_TOKENS, type Estimate, getRepeatPercent, TOKENS_PER_WORD, WORKER_TOKENS } from "../cost.ts";
import { chooseRemedy } from "../decide.ts";
import type { Remedy } from "../mode.ts";

export interface Arithmetic extends Partial<Estimate> {
  remedy: Remedy;
  model: string | undefined;
  /** What is unknown, if the thresholds alone decided. */
  unknown: string | undefined;
  assumptions: string[];
}

/** Returns the cost gate's sums for a read, or undefined if the cost gate never judged it. */
export function describeArithmetic({ history, estimate, call, config }: ReadAssessment): Arithmetic | undefined {
  if (!history) return undefined;
  const remedy = chooseRemedy(config);
  const unknown = typeof history.stakes === "string" ? history.stakes : undefined;
  return { remedy, model: call.model, unknown, ...estimate, assumptions: listAssumptions(remedy, config) };
}

function listAssumptions(remedy: Remedy, config: GateConfig): string[] {
  const answer = config.summary_words * TOKENS_PER_WORD;
  return [
    `${config.cost_requests_left} more requests read it from the cache (cost_requests_left)`,
    `holding it back adds ${plural(config.cost_extra_requests, "request")}, with ${CALL_TOKENS} output tokens (cost_extra_requests)`,
    `${getRepeatPercent(remedy, config)}% of the time it is read after all (cost_${remedy}_repeat_percent)`,
    ...(remedy === "outline"
      ? [
          `otherwise ${config.cost_range_percent}% of it is read in ranges (cost_range_percent)`,
          "the outline is as long as it may be",
        ]
      : [
          `otherwise the worker reads it, with a prompt of ${WORKER_TOKENS} tokens, and answers in ${answer} (summary_words)`,
          `the denial is ${DENIAL_TOKENS} tokens`,
        ]),
    `list prices of ${PRICES_DATE}, unless the config has its own (prices)`,
  ];
}

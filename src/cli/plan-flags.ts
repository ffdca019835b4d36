/** The flags by which `forecast` and `optimize` shape a plan. */

import { BILLINGS, type PlanRequest } from "../analysis/forecast/profiles.ts";
import { LEVERS } from "../levers/table.ts";
import { usageError } from "../lib/errors.ts";
import { parseChoice } from "./command.ts";
import type { FlagValues } from "./flags.ts";
import { parseConfigFlags } from "./setup.ts";

export const LEVER_IDS = LEVERS.filter(({ load }) => load.advisor).map(({ id }) => id);
export const LEVERS_FLAG = { type: "string", valueHint: "levers", repeats: true } as const;
export const BILLING_FLAG = {
  type: "string",
  valueHint: BILLINGS.join("|"),
  description: "How you pay. Default: as your latest conversation shows",
} as const;

export const HOLDOUT_FLAG = {
  type: "string",
  valueHint: "percent",
  description: "Leave this share of conversations alone, so that report can compare their cost",
} as const;

export function parseHoldout(given: FlagValues): number | undefined {
  return parseConfigFlags({ holdout: { ...HOLDOUT_FLAG, key: "holdout_percent" } }, given).holdout_percent;
}

export function parsePlanFlags(given: FlagValues, known = LEVER_IDS): Pick<PlanRequest, "selection" | "billing"> {
  return {
    selection: {
      only: parseLevers(given.only, known),
      with: parseLevers(given.with, known),
      without: parseLevers(given.without, known),
    },
    billing: parseChoice("billing", given.billing?.[0], BILLINGS),
  };
}

/** Reads each value as a list with commas. Undefined if the flag was not given. */
export function parseLevers(given: string[] | undefined, known = LEVER_IDS): string[] | undefined {
  const ids = given?.flatMap((value) => value.split(",")).map((id) => id.trim().toLowerCase().replaceAll("-", "_"));
  const unknown = ids?.find((id) => !known.includes(id));
  if (unknown !== undefined) throw usageError(`there is no lever "${unknown}". The levers are ${known.join(", ")}`);
  return ids;
}

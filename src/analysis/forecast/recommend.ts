import type { Config } from "../../levers/table.ts";
import { percent } from "../../lib/format.ts";
import type { Forecast, Option } from "./forecast.ts";

export interface Recommendation {
  verdict: "pays" | "will not pay" | "no data";
  text: string;
  /** Only with "pays". */
  command?: string;
  /** The flags of that command. */
  setup?: { client?: string; mode: Option["mode"]; "max-lines"?: number; "max-bytes"?: number; holdout?: number };
}

/** A smaller saving would be lost in the error of the assumptions. */
const WORTHWHILE_SHARE = 0.01;
/** The limits that the config has stay unless others save this much more. */
const WORTH_A_CHANGE = 1.1;
const HOLDOUT_PERCENT = 20;

export function recommend(options: Option[], bill: Forecast["bill"], config: Config): Recommendation {
  if (bill.requests === 0) {
    return { verdict: "no data", text: "No past conversation was found, so there is nothing to forecast from." };
  }
  if (!bill.cost_usd) {
    return {
      verdict: "no data",
      text: "No model that was used has a price. Give them one under prices in the config.",
    };
  }
  const merit = ({ net_saving_usd, max_lines }: Option): number =>
    net_saving_usd.expected * (max_lines === config.max_lines ? WORTH_A_CHANGE : 1);
  const worthwhile = options.filter((option) => (option.share_of_bill?.expected ?? 0) >= WORTHWHILE_SHARE);
  const [best] = worthwhile.sort((a, b) => merit(b) - merit(a));
  if (!best?.share_of_bill) {
    const text = `The gate will not pay here: no setting is expected to save ${percent(WORTHWHILE_SHARE)} of the bill.`;
    return { verdict: "will not pay", text };
  }

  const { low, expected, high } = best.share_of_bill;
  const client = Object.entries(best.by_client).sort(([, a], [, b]) => b - a)[0]?.[0];
  const setup = {
    client,
    mode: best.mode,
    ...(best.max_lines !== config.max_lines && { "max-lines": best.max_lines, "max-bytes": best.max_bytes }),
    ...(low < 0 && config.holdout_percent === 0 && { holdout: HOLDOUT_PERCENT }),
  };
  const flags = Object.entries(setup).map(([flag, value]) => `--${flag} ${value}`);
  const saving = `an estimated ${percent(expected)} of the bill (${percent(low)} to ${percent(high)})`;
  const doubt = low < 0 ? " It could also cost money, so keep a holdout, which report will measure it against." : "";
  return {
    verdict: "pays",
    text: `Use ${best.mode} mode from ${best.max_lines} lines: it would have saved ${saving}.${doubt}`,
    command: `token-optimizer setup ${flags.join(" ")}`,
    setup,
  };
}

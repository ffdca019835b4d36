/** The benchmark's part of a report. */
import { measured } from "../core/figure.ts";
import { dollars, percent } from "../lib/format.ts";
import { plural } from "../lib/text.ts";
import { type Section, text } from "../view/page.ts";
import type { ArmsReport, ComparableRuns } from "./arms-report.ts";

export function buildBenchmarkSection({
  runs,
  skipped_lines: skipped,
  cache_states: states,
  formulas,
  groups,
}: ArmsReport): Section {
  const breakdown = Object.entries(states).map(([state, count]) => `${count} ${state}`);
  return {
    title: "Benchmark, medians for each arm",
    blocks: [
      text(
        `${plural(runs, "run")}; cache state ${breakdown.join(", ")}. Cold is compared only with cold, and warm with warm.`,
      ),
      ...groups.flatMap(groupBlocks),
      ...Object.entries(formulas).map(([name, formula]) => text(`${name} = ${formula}`, "note")),
      skipped > 0 && text(`Skipped ${plural(skipped, "line that is not a run", "lines that are not runs")}.`, "note"),
    ],
  };
}

function groupBlocks({
  client,
  model,
  cache_state: state,
  scripted,
  refusal,
  arms,
}: ComparableRuns): Section["blocks"] {
  return [
    text(`${client}, ${model}, cache ${state}${scripted ? ", SCRIPTED" : ""}`, "verdict"),
    {
      kind: "table",
      titles: [
        "arm",
        ">runs",
        ">failures",
        ">retries",
        ">tokens",
        ">cost",
        ">seconds",
        ">score",
        ">wrong answers",
        ...(refusal ? [] : [">reduction"]),
      ],
      rows: arms.map((arm) => [
        arm.arm,
        ...[arm.runs, arm.failures, arm.retries, arm.median_tokens].map((count) => measured(count)),
        measured(arm.median_cost_usd, dollars),
        measured(arm.median_seconds, (seconds) => seconds.toFixed(1)),
        measured(arm.median_score, (score) => score.toFixed(2)),
        measured(arm.failed_answers),
        ...(refusal ? [] : [arm.arm === "baseline" ? "-" : measured(arm.reduction, percent)]),
      ]),
      bars: scripted ? undefined : arms.map((arm) => ({ from: 0, to: arm.median_cost_usd ?? 0 })),
    },
    refusal !== undefined && text(refusal, "note"),
  ];
}

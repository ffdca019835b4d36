/**
 * Prints what the plan would save on other people's logs: on each client, as if they paid by API key and as if they
 * subscribed. Each home is planned as one user with no settings and the clients that are on PATH, and the plans
 * are added up.
 *
 * Usage: bun build/measure-plan.ts HOME... [--model ID]
 */
import { parseArgs } from "node:util";
import { loadAdvisedLevers } from "../src/analysis/forecast/levers.ts";
import { type Advice, makePlan } from "../src/analysis/forecast/plan.ts";
import { describeRange } from "../src/analysis/forecast/plan-sections.ts";
import { BILLINGS, loadProfiles, type ProfileSample } from "../src/analysis/forecast/profiles.ts";
import { addRanges, scaleRange } from "../src/analysis/forecast/range.ts";
import { type CandidateLever, combine, listRounds } from "../src/analysis/forecast/search.ts";
import type { AdvisedLever, LeverChange } from "../src/analysis/forecast/simulator.ts";
import { Study } from "../src/analysis/forecast/study.ts";
import { loadNoteTakers, loadReaders } from "../src/analysis/readers.ts";
import { CLIENTS, DEFAULT_CLIENT } from "../src/clients/table.ts";
import { type Conversation, changeThreads, type Ledger } from "../src/core/ledger.ts";
import type { Scenario } from "../src/ledger/capabilities.ts";
import { readLedger } from "../src/ledger/read.ts";
import { prepareNoteTakers } from "../src/ledger/reading.ts";
import { type Summary, sumConversation } from "../src/ledger/totals.ts";
import { dollars, percent } from "../src/lib/format.ts";
import { withScratch } from "../src/lib/scratch.ts";
import { addUp, median, sum } from "../src/lib/statistics.ts";
import { defaultConfig } from "../src/project/repository.ts";

interface Measurement extends Advice {
  /** What the chosen settings save on the whole history, in USD, under the least favourable assumptions. */
  harshUsd: number;
  /** What the best settings for this very history save, in USD, with no test on other conversations and no regard to risk. */
  ceilingUsd: number;
}

const { values: flags, positionals: homes } = parseArgs({
  allowPositionals: true,
  options: { model: { type: "string" } },
});

await withScratch(async ({ home: emptyHome }) => {
  const readers = { ...(await loadReaders()), noteTakers: await loadNoteTakers() };
  await prepareNoteTakers(readers.noteTakers);
  const all = homes.map(
    (HOME) => readLedger({ root: undefined, since: undefined }, { ...readers, env: { HOME } }).ledger,
  );
  for (const { id, name } of CLIENTS) {
    const ledgers = all
      .map((ledger) => ledger.filter(({ client, threads }) => client === id && threads.length > 0))
      .filter(({ length }) => length > 0)
      .map((own) => (flags.model && id === DEFAULT_CLIENT.id ? moveToModel(own, flags.model) : own));
    for (const billing of ledgers.length > 0 ? BILLINGS : []) {
      const measurements: Measurement[] = [];
      for (const ledger of ledgers) {
        const conversations = new Map(
          ledger.map((one): [Summary, Conversation] => [{ ...one, totals: sumConversation(one) }, one]),
        );
        const source = {
          summaries: [...conversations.keys()],
          load: (summary: Summary) => conversations.get(summary) as Conversation,
          meters: [],
          takeNotes: async () => {},
        };
        const request = {
          config: defaultConfig(),
          env: { HOME: emptyHome, PATH: Bun.env.PATH },
          selection: {},
          billing,
        };
        measurements.push(await measurePlan(await loadProfiles(source, request)));
      }
      console.log(`\n${name}, ${billing}: ${sum(ledgers.map(({ length }) => length))} conversations`);
      printMeasurements(measurements);
    }
  }
});

async function measurePlan(profiles: ProfileSample[]): Promise<Measurement> {
  const [advice, levers] = [await makePlan(profiles), await loadAdvisedLevers({})];
  const changes = levers.flatMap((lever) => {
    const row = advice.levers.find(({ id, in_plan }) => id === lever.id && in_plan);
    return row ? { lever, proposal: { values: row.values, change: "" } } : [];
  });
  const studies = profiles.map(({ sample, input }) => new Study(sample, levers, input));
  return {
    ...advice,
    harshUsd: sum(studies.map((study) => priceSaving(study, changes, "low"))),
    ceilingUsd: sum(studies.map((study) => priceSaving(study, findBestInHindsight(study, levers), "expected"))),
  };
}

function priceSaving(study: Study, changes: LeverChange[], scenario: Scenario): number {
  return (study.measureGain([], changes, scenario, study.weights)[0] ?? 0) * study.baselineUsd;
}

/** Any setting that we could apply counts, unless it trades quality. */
function findBestInHindsight(study: Study, levers: AdvisedLever[]): LeverChange[] {
  const candidates = levers.map(
    (lever): CandidateLever => ({
      ...lever,
      admits: ({ obstacle, manualStep, risk = lever.risk }) => !obstacle && !manualStep && risk !== "quality",
    }),
  );
  return listRounds(candidates).reduce<LeverChange[]>((chosen, round) => {
    const plans = combine(study, round, true).map((choices) => chosen.concat(choices));
    const savings = plans.map((plan) => priceSaving(study, plan, "expected"));
    return plans[savings.indexOf(Math.max(...savings))] ?? chosen;
  }, []);
}

function printMeasurements(measurements: Measurement[]): void {
  const plans = measurements.map(({ plan }) => plan);
  const baseline = sum(plans.map(({ baseline_usd }) => baseline_usd));
  const total = scaleRange(addRanges(plans.map(({ saving_usd }) => saving_usd)), 1 / baseline);
  const shares = plans.map(({ share_of_bill }) => share_of_bill.expected);
  const { today, planned } = addUp(plans.map(({ compactions }) => compactions));
  const freeReads = sum(plans.map(({ meters, baseline_usd }) => (meters[0]?.readings?.reads_free ?? 0) * baseline_usd));
  console.log(`  pooled: ${percent(total.expected)} (${describeRange(total, percent)}) of ${dollars(baseline)}`);
  console.log(`  harsh: ${percent(sum(measurements.map(({ harshUsd }) => harshUsd)) / baseline)}`);
  console.log(
    `  the best settings in hindsight: ${percent(sum(measurements.map(({ ceilingUsd }) => ceilingUsd)) / baseline)}`,
  );
  if (freeReads) console.log(`  if cache reads are free: ${percent(freeReads / baseline)}`);
  console.log(`  median home: ${percent(median(shares) ?? 0)}, of ${shares.map(percent).join(", ")}`);
  console.log(`  summaries: ${today.total.toFixed(0)} to ${planned.total.toFixed(0)}`);
  console.log(`  of those in mid-turn: ${today.mid_turn.toFixed(0)} to ${planned.mid_turn.toFixed(0)}`);
  const rows = measurements.flatMap(({ levers }) => levers.filter(({ change }) => change));
  for (const [id, own] of Map.groupBy(rows, (row) => row.id)) {
    const alone = sum(own.map(({ saving_usd }) => saving_usd.expected));
    const part = sum(own.map(({ in_plan }) => in_plan?.saving_usd.expected ?? 0));
    const verdicts = own.map(({ verdict }) => verdict).join(" ");
    console.log(`  ${id}: ${percent(alone / baseline)} alone, ${percent(part / baseline)} in the plan (${verdicts})`);
  }
}

/** Every main conversation on one model, at its standard rates. */
function moveToModel(ledger: Ledger, model: string): Ledger {
  const change = { model, terms: undefined, billedUsd: undefined };
  return changeThreads(ledger, (thread) =>
    thread.actor === "parent"
      ? {
          ...thread,
          steps: thread.steps.map((step) => ({ ...step, ...change })),
          asides: thread.asides.map((aside) => ({ ...aside, ...change })),
        }
      : thread,
  );
}

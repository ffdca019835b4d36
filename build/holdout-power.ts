/**
 * How often the holdout's comparison finds an effect that is planted in real conversations, and what size it gives it.
 * Each trial draws both sides from the same conversations, with replacement.
 *
 * Usage: bun build/holdout-power.ts FOLDER [TRIALS]. FOLDER holds homes with clients' logs, at any depth.
 */
import { dirname } from "node:path";
import { type ComparedConversation, countWork, nameCohort, type WorkDone } from "../src/analysis/holdout/groups.ts";
import { compareGroups } from "../src/analysis/holdout/proof.ts";
import { loadReaders } from "../src/analysis/readers.ts";
import { listRequests } from "../src/core/ledger.ts";
import { readLedger } from "../src/ledger/read.ts";
import { spendOf } from "../src/ledger/spend.ts";
import { percent } from "../src/lib/format.ts";
import { mean, quantile, seededRandom, sum } from "../src/lib/statistics.ts";

interface Sample {
  usd: number;
  cohort: number;
  work: WorkDone;
  requests: number;
}

type Plant = (sample: Sample) => Sample;

const [folder, trials = "1000"] = Bun.argv.slice(2);
if (!folder) throw new Error("name a folder of logs");
const samples = await readSamples(folder);
const bill = sum(samples.map(({ usd }) => usd));
const longFrom =
  quantile(
    samples.map(({ requests }) => requests),
    0.75,
  ) ?? 0;
const longBill = sum(samples.map(({ usd, requests }) => (requests > longFrom ? usd : 0)));

const scale =
  (factor: number): Plant =>
  (sample) => ({ ...sample, usd: sample.usd * factor });
const scaleLong =
  (factor: number): Plant =>
  (sample) =>
    sample.requests > longFrom ? scale(1 + ((factor - 1) * bill) / longBill)(sample) : sample;
const redo =
  (more: number, factor: number): Plant =>
  ({ usd, work, ...rest }) => ({
    ...rest,
    usd: usd * more * factor,
    work: { ...work, prompts: work.prompts * more, edits: work.edits * more },
  });

const CASES: [name: string, gated: number, holdout: number, plant: Plant][] = [
  ["nothing", 20, 20, scale(1)],
  ["nothing", 180, 20, scale(1)],
  ["nothing", 200, 200, scale(1)],
  ["5% less", 200, 200, scale(0.95)],
  ["20% less", 200, 200, scale(0.8)],
  ["20% less", 320, 80, scale(0.8)],
  ["20% less, all in the longest quarter", 200, 200, scaleLong(0.8)],
  ["20% more, all in the longest quarter", 200, 200, scaleLong(1.2)],
  ["10% more prompts, edits and cost", 200, 200, redo(1.1, 1)],
  ["20% cheaper, undone by 25% more work", 200, 200, redo(1.25, 0.8)],
];

console.log(`${samples.length} conversations in ${new Set(samples.map(({ cohort }) => cohort)).size} cohorts`);
console.table(
  CASES.map(([name, gated, holdout, plant]) => ({ name, gated, holdout, ...runTrials(gated, holdout, plant) })),
);

function runTrials(gated: number, holdout: number, plant: Plant): Record<string, string> {
  const random = seededRandom(1);
  const draw = (): Sample => samples[Math.floor(random() * samples.length)] as Sample;
  const proofs = Array.from({ length: Number(trials) }, () =>
    compareGroups([
      ...Array.from({ length: gated }, (): ComparedConversation => ({ ...plant(draw()), group: "gated" })),
      ...Array.from({ length: holdout }, (): ComparedConversation => ({ ...draw(), group: "holdout" })),
    ]),
  );
  const share = (holds: (proof: (typeof proofs)[number]) => unknown): string =>
    percent(proofs.filter(holds).length / proofs.length);
  const truth = 1 - sum(samples.map((sample) => plant(sample).usd)) / bill;
  return {
    "true saving": percent(truth),
    "mean estimate": percent(mean(proofs.map(({ saving_share: saving }) => saving?.mean ?? 0))),
    cheaper: share(({ verdict }) => verdict === "cheaper"),
    dearer: share(({ verdict }) => verdict === "dearer"),
    "plain cheaper": share(({ plain_saving_share: plain }) => plain && plain.low > 0),
    "holds truth": share(({ saving_share: saving }) => saving && saving.low <= truth && truth <= saving.high),
    worse: share(({ signs }) => signs?.some(({ verdict }) => verdict === "more")),
  };
}

async function readSamples(cwd: string): Promise<Sample[]> {
  const found = new Bun.Glob("**/.{claude,codex,copilot}").scanSync({
    cwd,
    absolute: true,
    dot: true,
    onlyFiles: false,
  });
  const { clients } = await loadReaders();
  const homes = [...new Set([...found].map(dirname))].sort();
  const ledger = homes.flatMap(
    (HOME) => readLedger({ root: undefined, since: undefined }, { clients, env: { HOME } }).ledger,
  );
  const cohorts = ledger.map(nameCohort);
  return ledger.flatMap((conversation) => {
    const { cost_usd: usd, requests, unpriced_requests: unpriced } = spendOf(listRequests(conversation), undefined);
    const cohort = cohorts.indexOf(nameCohort(conversation));
    return usd && unpriced === 0 ? { usd, requests, cohort, work: countWork(conversation) } : [];
  });
}

/**
 * Fits the token estimators, writes their weights to assets/token-weights.json, and prints their errors on texts that
 * were left out of the fit.
 *
 * Usage: bun build/fit-tokens.ts COUNTS.jsonl.gz
 * A row has `text`, its `source`, its counts `claude_4_5` and `claude_4_7`, and `counted`: "recorded" for programs, else
 * skills.
 */
import { join } from "node:path";
import { countFeatures } from "../src/core/tokens/count.ts";
import { countByRarity } from "../src/core/tokens/o200k.ts";
import { sampleRate } from "../src/core/tokens/quick.ts";
import { sum } from "../src/lib/statistics.ts";
import { asBytes } from "../src/lib/text.ts";
import { type DataPoint, leastSquares } from "./least-squares.ts";

interface Sample {
  isProgram: boolean;
  /** The samples of one fold are left out together. */
  fold: string;
  bytes: string;
  features: number[];
  rarities: number[];
  o200k_base: number;
  claude_4_5: number;
  claude_4_7: number;
}

interface Estimator {
  use: "count" | "quick";
  tokenizer: "o200k_base" | "claude_4_5" | "claude_4_7";
}

const ESTIMATORS: Estimator[] = [
  { use: "count", tokenizer: "claude_4_5" },
  { use: "count", tokenizer: "claude_4_7" },
  { use: "quick", tokenizer: "claude_4_5" },
  { use: "quick", tokenizer: "claude_4_7" },
  { use: "quick", tokenizer: "o200k_base" },
];
/** The programs all have one source, so they are split into this many folds. For skills, each source is a fold. */
const PROGRAM_FOLDS = 5;
/** Keeps the weight of a feature that is rare in the data near zero. */
const RIDGE = 0.002;
/** Skills are weighted up, since they are few and are the only prose in the data. */
const SKILL_WEIGHT = 5;

const path = Bun.argv[2];
if (!path) throw new Error("usage: bun build/fit-tokens.ts COUNTS.jsonl.gz");
const samples = readSamples(new TextDecoder().decode(Bun.gunzipSync(await Bun.file(path).bytes())));

const weights: Record<string, Record<string, unknown>> = { count: {}, quick: {} };
const groupOf = ({ isProgram, fold }: Sample): string => (isProgram ? "Programs" : fold);
const groups = [...new Set(samples.map(groupOf))].sort();
console.log(`| Estimator | Tokenizer | ${groups.join(" | ")} |\n|---|---|${"---|".repeat(groups.length)}`);
for (const estimator of ESTIMATORS) {
  const { use, tokenizer } = estimator;
  Object.assign(weights[use] ?? {}, { [tokenizer]: fit(estimator, samples) });
  const errors = heldOutErrors(estimator);
  const cells = groups.map((group) =>
    summary(samples.flatMap((sample, index) => (groupOf(sample) === group ? (errors[index] ?? []) : []))),
  );
  console.log(`| ${[use, tokenizer, ...cells].join(" | ")} |`);
}
await Bun.write(join(import.meta.dir, "..", "assets", "token-weights.json"), `${JSON.stringify(weights)}\n`);

function readSamples(jsonLines: string): Sample[] {
  const rows = Bun.JSONL.parse(jsonLines) as {
    text: string;
    source: string;
    counted: string;
    claude_4_5: number;
    claude_4_7: number;
  }[];
  return rows.map(({ text, source, counted, claude_4_5, claude_4_7 }, index) => ({
    fold: counted === "recorded" ? `${index % PROGRAM_FOLDS}` : source,
    isProgram: counted === "recorded",
    bytes: asBytes(text),
    features: countFeatures(text),
    rarities: countByRarity(text),
    o200k_base: sum(countByRarity(text)),
    claude_4_5,
    claude_4_7,
  }));
}

/** Makes a sample's data point, divided by its true count, so that the fit minimises relative errors. */
function makeDataPoint({ use, tokenizer }: Estimator, sample: Sample): DataPoint {
  const counts = use === "count" ? [...sample.features, ...sample.rarities] : sample.features;
  return { x: counts.map((value) => value / sample[tokenizer]), y: 1, weight: sample.isProgram ? 1 : SKILL_WEIGHT };
}

/** No weight is negative, so that no text, however unlike the data, gets a count near or below zero. */
function fit(estimator: Estimator, training: Sample[]): number[] {
  const observations = training.map((sample) => makeDataPoint(estimator, sample));
  return leastSquares(observations, RIDGE).map((weight) => Number(weight.toFixed(3)));
}

/** Each sample's error in percent, from a fit to the other folds. */
function heldOutErrors(estimator: Estimator): number[] {
  const fits = new Map<string, number[]>();
  return samples.map((sample) => {
    const fitted = fits.getOrInsertComputed(sample.fold, (left) =>
      fit(
        estimator,
        samples.filter(({ fold }) => fold !== left),
      ),
    );
    const ratio =
      estimator.use === "quick"
        ? (sample.bytes.length * sampleRate(sample.bytes, fitted)) / sample[estimator.tokenizer]
        : sum(makeDataPoint(estimator, sample).x.map((share, feature) => share * (fitted[feature] ?? 0)));
    return 100 * Math.abs(ratio - 1);
  });
}

function summary(errors: number[]): string {
  const sorted = errors.toSorted((a, b) => a - b);
  return [0.5, 0.95].map((share) => sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1)).join(" / ");
}

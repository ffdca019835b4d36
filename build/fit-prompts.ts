/**
 * Fits the router's model of prompts on `build/prompts/fit`, writes `assets/routing/prompt-weights.txt`, and prints
 * its accuracy on each file in `build/prompts/test`. With `--folds`, it writes nothing and cross-validates on the fitting
 * prompts, listing the mistakes: that is how to try a change. The test splits' mistakes are never shown.
 */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assessPrompt } from "../src/levers/router/assess.ts";
import {
  computeFeatureScale,
  EMPTY,
  LABELS,
  listFeatures,
  locateFeature,
  nameLength,
  type PromptLabel,
  ROW_LENGTH,
  softmax,
  WEIGHT_STEP,
  ZERO_CODE,
} from "../src/levers/router/prompt/model.ts";
import { readPrompt, readSignals } from "../src/levers/router/prompt/signals.ts";
import { ROUTE_OF } from "../src/levers/router/terms.ts";

export interface Example {
  label: PromptLabel;
  prompt: string;
}

/** One feature's weight for one label, and the sum of its squared gradients, by which AdaGrad scales its steps. */
interface FeatureWeight {
  label: number;
  weight: number;
  squares: number;
}

interface Accuracy {
  prompts: number;
  right: number;
  uncertain: number;
  /** The prompts that were not uncertain and got their route. */
  surelyRight: number;
  deepAsEconomy: number;
  mistakes: string[];
}

const DATA = join(import.meta.dir, "prompts");
export const WEIGHTS_FILE = join(import.meta.dir, "..", "assets", "routing", "prompt-weights.txt");
const ROWS = 16_381;
const KEPT_FEATURES = 13_000;
const MAX_STEPS = 46;
const EPOCHS = 14;
const LEARNING_RATE = 0.27;
const DECAY = 0.0005;
/** Features are dropped and words misspelt at random, so that no label depends on a single one. */
const DROPOUT = 0.15;
const SLIP_RATE = 0.06;
/** The share of prompts that are given a word such as "ok" or "pls" at one end. */
const FILLER_RATE = 0.15;
const OPENERS = "ok,so,hey,hmm,also,now,and,btw,pls,please,alright,um,actually".split(",");
const CLOSERS = "pls,please,now,here,then,btw,lol".split(",");
/** A word has many runs of letters, so each counts for less. A class of words is seen often, and counts for more. */
const KIND_VALUES: Record<string, number> = { "~": 0.5, "@": 1.8 };
const FOLDS = 5;

/** Words that mean much the same share a weight. It is added to each word's own, so the binary needs no such list. */
const CLASSES = readSections(join(DATA, "word-classes.txt")).flatMap(([name, line]) =>
  line.split(" ").map((word) => ({ word, name })),
);
const CLASSES_OF = Map.groupBy(CLASSES, ({ word }) => word);

if (import.meta.main) {
  const examples = readFittingExamples();
  if (Bun.argv.includes("--folds")) {
    const scores = Array.from({ length: FOLDS }, (_, fold) =>
      scoreWeights(
        fitWeights(examples.filter((_, at) => at % FOLDS !== fold)),
        examples.filter((_, at) => at % FOLDS === fold),
      ),
    );
    console.log([...scores.flatMap(({ mistakes }) => mistakes).sort(), describeScores(scores)].join("\n"));
  } else {
    const weights = fitWeights(examples);
    writeFileSync(WEIGHTS_FILE, weights);
    console.log(`Fitted on ${examples.length} prompts.`);
    for (const name of readdirSync(join(DATA, "test")).sort()) {
      console.log(`${name}: ${describeScores([scoreWeights(weights, readTestExamples(name))])}`);
    }
  }
}

export function readFittingExamples(): Example[] {
  const names = readdirSync(join(DATA, "fit")).sort();
  return names.flatMap((name) => readExamples(join(DATA, "fit", name)));
}

/** Leaves out a test prompt that the model reads just as it reads a fitting prompt. */
function readTestExamples(name: string): Example[] {
  const spell = ({ prompt }: Example): string =>
    readPrompt(prompt)
      .sentences.flat()
      .filter((word) => word !== "|")
      .join(" ");
  const fitted = new Set(readFittingExamples().map(spell));
  return readExamples(join(DATA, "test", name)).filter((example) => !fitted.has(spell(example)));
}

/** Multinomial logistic regression by AdaGrad. The same examples give the same weights. */
export function fitWeights(examples: Example[]): string {
  const random = seedRandom();
  const read = examples.map(({ label, prompt }) => ({ label, sentences: readPrompt(prompt).sentences }));
  const rows = new Map<string, { cells: FeatureWeight[]; uses: number }>();
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const shuffled = read.map((one) => ({ ...one, order: random() })).sort((a, b) => a.order - b.order);
    for (const { label, sentences } of shuffled) {
      const varied = varySentences(sentences, random);
      const words = varied.flat().length;
      const features = varied.flatMap(listFeatures).flatMap((feature) => [feature, ...listClasses(feature)]);
      const active = [nameLength(words), ...features.filter(() => random() > DROPOUT)].map((feature) => {
        const row = rows.get(feature) ?? {
          cells: LABELS.map((_, at) => ({ label: at, weight: 0, squares: 0.02 })),
          uses: 0,
        };
        rows.set(feature, row);
        return {
          row,
          value: (weighKind(feature) * computeFeatureScale(words)) / (feature[0] === "#" ? 1 : 1 - DROPOUT),
        };
      });
      const scores = LABELS.map(() => 0);
      for (const { row, value } of active)
        for (const cell of row.cells) scores[cell.label] = (scores[cell.label] ?? 0) + cell.weight * value;
      const misses = softmax(scores).map((chance, at) => chance - Number(LABELS[at] === label));
      for (const { row, value } of active) {
        row.uses++;
        for (const cell of row.cells) {
          const slope = (misses[cell.label] ?? 0) * value + DECAY * cell.weight;
          cell.squares += slope ** 2;
          cell.weight -= (LEARNING_RATE * slope) / Math.sqrt(cell.squares);
        }
      }
    }
  }

  const features = new Set([...rows.keys(), ...CLASSES.flatMap(({ word }) => [`=${word}`, `!${word}`])]);
  const ranked = [...features]
    .filter((feature) => feature[0] !== "@")
    .map((feature) => {
      const parts = [feature, ...listClasses(feature)];
      const weights = LABELS.map((_, at) =>
        parts.reduce((sum, part) => sum + (rows.get(part)?.cells[at]?.weight ?? 0) * weighKind(part), 0),
      );
      return { feature, weights, worth: Math.hypot(...weights) * Math.sqrt(rows.get(feature)?.uses ?? EPOCHS) };
    })
    .sort((a, b) => b.worth - a.worth);
  return writeTable(ranked.slice(0, KEPT_FEATURES));
}

/** Routes each prompt as the turn after an ordinary one. It is right if it gets the route that its label asks for. */
function scoreWeights(weights: string, examples: Example[]): Accuracy {
  const score: Accuracy = {
    prompts: examples.length,
    right: 0,
    uncertain: 0,
    surelyRight: 0,
    deepAsEconomy: 0,
    mistakes: [],
  };
  const { lastTurn } = assessPrompt(
    { ...readSignals("Add a flag"), work: "implementation", unsure: false },
    { retryEscalations: 0 },
  );
  for (const { label, prompt } of examples) {
    const { work, reasons, uncertain } = assessPrompt(readSignals(prompt, weights), { lastTurn, retryEscalations: 0 });
    const route = work ? ROUTE_OF[work] : "conversation";
    const got = (route === "standard" && reasons.find((one) => one === "follow_up" || one === "correction")) || route;
    const wanted = { ...ROUTE_OF, failure: "standard" }[label as "failure"] ?? label;
    score.right += Number(got === wanted);
    score.uncertain += Number(uncertain);
    score.surelyRight += Number(got === wanted && !uncertain);
    score.deepAsEconomy += Number(wanted === "deep" && got === "economy");
    if (got !== wanted) score.mistakes.push(`${label} as ${got} (${reasons}): ${JSON.stringify(prompt)}`);
  }
  return score;
}

function describeScores(scores: Accuracy[]): string {
  const sum = (key: Exclude<keyof Accuracy, "mistakes">): number => scores.reduce((total, one) => total + one[key], 0);
  const share = (part: number, whole = sum("prompts")): string => `${((100 * part) / whole).toFixed(1)}%`;
  return (
    `Of ${sum("prompts")} prompts, ${share(sum("right"))} got their route and ${share(sum("uncertain"))} were uncertain. ` +
    `Of the others, ${share(sum("surelyRight"), sum("prompts") - sum("uncertain"))} were right. ` +
    `Deep or sensitive sent to economy: ${sum("deepAsEconomy")}.`
  );
}

function writeTable(rows: { feature: string; weights: number[] }[]): string {
  const table: (string | undefined)[] = Array(ROWS).fill(undefined);
  for (const { feature, weights } of rows) {
    let { row, check } = locateFeature(feature, ROWS);
    while (table[row]) row = (row + 1) % ROWS;
    const steps = weights.map((weight) => Math.max(-MAX_STEPS, Math.min(MAX_STEPS, Math.round(weight / WEIGHT_STEP))));
    table[row] = check + String.fromCharCode(...steps.map((step) => ZERO_CODE + step));
  }
  return table.map((row) => `${row ?? EMPTY.repeat(ROW_LENGTH - 1)}\n`).join("");
}

function varySentences(sentences: string[][], random: () => number): string[][] {
  const pick = (count: number): number => Math.floor(random() * count);
  const misspell = (word: string): string => {
    const at = 1 + pick(word.length - 2);
    return (
      word.slice(0, at) +
      (random() < 0.5 ? word.charAt(at + 1) + word.charAt(at) : word.charAt(at + 1)) +
      word.slice(at + 2)
    );
  };
  return sentences.map((sentence) => {
    // Many prompts are typed with no question mark or comma.
    const kept = sentence.filter((word) => !"?|".includes(word) || sentence.length === 1 || random() < 0.7);
    const words = kept.map((word) =>
      word.length > 3 && word[0] !== "_" && random() < SLIP_RATE ? misspell(word) : word,
    );
    if (random() > FILLER_RATE) return words;
    return random() < 0.7
      ? [`${OPENERS[pick(OPENERS.length)]}`, ...words]
      : [...words, `${CLOSERS[pick(CLOSERS.length)]}`];
  });
}

function listClasses(feature: string): string[] {
  const classes = "=!?".includes(feature.charAt(0)) ? CLASSES_OF.get(feature.slice(1)) : undefined;
  return classes?.map(({ name }) => `@${feature[0]}${name}`) ?? [];
}

function weighKind(feature: string): number {
  return KIND_VALUES[feature.charAt(0)] ?? 1;
}

function seedRandom(): () => number {
  let state = 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

function readExamples(path: string): Example[] {
  return readSections(path).map(([heading, line]) => {
    const label = LABELS.find((one) => one === heading);
    if (!label) throw new Error(`${path}: ${heading} is not a label`);
    return { label, prompt: line.replaceAll("\\n", "\n") };
  });
}

/** Each line of a file, with the last `# heading` above it. */
function readSections(path: string): [heading: string, line: string][] {
  const sections = readFileSync(path, "utf8").split(/^# /m).slice(1);
  return sections.flatMap((section) => {
    const [heading = "", ...lines] = section.trim().split(/\r?\n/);
    return lines.map((line): [string, string] => [heading, line]);
  });
}

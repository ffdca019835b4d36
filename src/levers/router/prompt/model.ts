/**
 * A linear model of what a prompt is for, which `build/fit-prompts.ts` fits. Its weights are a hash table written as
 * text, so that nothing is parsed when it loads: each row is a check of two characters and one character a label.
 */
import { isOneOf } from "./words.ts";

export const LABELS = [
  "conversation",
  "follow_up",
  "correction",
  "read_only",
  "bounded_edit",
  "failure",
  "implementation",
  "complex_coding",
  "analysis",
  "sensitive",
  "architecture",
  "recurring_failure",
] as const;

export type PromptLabel = (typeof LABELS)[number];

/** The summed weights of some words' features. The sums of sentences can be added to give those of their prompt. */
export interface FeatureSums {
  /** The sum of the weights for each label. */
  sums: number[];
  words: number;
  features: number;
  /** How many of the features the model has a row for. */
  known: number;
}

export const ROW_LENGTH = 2 + LABELS.length + 1;
export const EMPTY = ".";
/** A weight is the distance of its character from this one, in steps of `WEIGHT_STEP`. */
export const ZERO_CODE = 80;
export const WEIGHT_STEP = 0.2;
/** Most training prompts are shorter than this, so more words than this add little certainty. */
const TYPICAL_WORDS = 16;
const FIRST_UNSPACED_CODE = 0x2e80;
/** A clause starts after one of these. */
export const CLAUSE_BREAKS = "|,and,then,but";
/** These come before the word that tells what a clause is for, as in "ok so can you just add". */
const LEAD_INS = "ok,okay,so,hey,hmm,um,uh,also,now,btw,pls,please,alright,actually,just,lets,can,could,you,u,wait";
const QUESTION_OPENERS = "what,whats,where,wheres,which,who,when,how,why,is,are,does,did,was,has,will,would,should,any";

/**
 * A feature's first character is its kind: a sentence's opening (^), a word (=), a pair of words (+), the leading word
 * of a clause (!), a word of a question (?), or letters of a word (~).
 */
export function listFeatures(words: string[]): string[] {
  const features = [`^${words[0]}`, `^${words[0]} ${words[1] ?? ""}`];
  let awaitsLead = true;
  let isQuestion = false;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string;
    if (isOneOf(word, CLAUSE_BREAKS)) awaitsLead = true;
    else if (awaitsLead && !isOneOf(word, LEAD_INS)) {
      features.push(`!${word}`);
      awaitsLead = false;
      isQuestion = isOneOf(word, QUESTION_OPENERS);
    } else if (isQuestion) features.push(`?${word}`);
    features.push(`=${word}`, `+${word} ${words[at + 1] ?? ""}`);
    if (word.length < 3 || word[0] === "_") continue;
    const padded = ` ${word.slice(0, 14)} `;
    for (let start = 0; start + 3 <= padded.length; start++) features.push(`~${padded.slice(start, start + 3)}`);
  }
  return features;
}

/** The words of a sentence as the model reads them. In Chinese, Japanese and Korean, each character is one. */
export function splitWords(prose: string): string[] {
  const words: string[] = [];
  for (const word of prose.split(" ")) {
    const isUnspaced = Math.max(word.charCodeAt(0), word.charCodeAt(word.length - 1)) >= FIRST_UNSPACED_CODE;
    if (isUnspaced) words.push(...word.slice(0, 80));
    else if (word === "|" && (words.at(-1) ?? "|") === "|") continue;
    else if (word) words.push(word < ":" && Number(word) >= 0 ? "0" : word);
  }
  return words.at(-1) === "|" ? words.slice(0, -1) : words;
}

/** The feature that stands for a text's length, and so also holds the model's bias. */
export function nameLength(words: number): string {
  return `#${Math.min(Math.round(Math.log2(words + 1) * 1.5), 7)}`;
}

/** How much each feature of a text counts, so that a long text is not judged more surely than a short one. */
export function computeFeatureScale(words: number): number {
  return (words + 1) ** -0.4 * Math.min(1, Math.sqrt(TYPICAL_WORDS / words));
}

/** The row at which the search for a feature starts, and the check that its own row begins with. */
export function locateFeature(feature: string, rows: number): { row: number; check: string } {
  const hash = Bun.hash.crc32(feature);
  return { row: hash % rows, check: String.fromCharCode(48 + (hash >>> 26), 48 + ((hash >>> 20) & 63)) };
}

export function weighWords(words: string[], weights: string): FeatureSums {
  const features = listFeatures(words);
  const sums = LABELS.map(() => 0);
  let known = 0;
  for (const feature of features) if (addWeights(sums, feature, weights)) known++;
  return { sums, words: words.length, features: features.length, known };
}

export function addEvidence(a: FeatureSums, b: FeatureSums): FeatureSums {
  return {
    sums: a.sums.map((sum, label) => sum + (b.sums[label] as number)),
    words: a.words + b.words,
    features: a.features + b.features,
    known: a.known + b.known,
  };
}

/** The probability of each label. */
export function estimateLabels({ sums, words }: FeatureSums, weights: string): number[] {
  const scores = [...sums];
  addWeights(scores, nameLength(words), weights);
  return softmax(scores.map((score) => score * WEIGHT_STEP * computeFeatureScale(words)));
}

export function softmax(scores: number[]): number[] {
  const top = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - top));
  const total = odds.reduce((sum, one) => sum + one);
  return odds.map((one) => one / total);
}

/** Returns whether the model knows the feature. */
function addWeights(sums: number[], feature: string, weights: string): boolean {
  const { row, check } = locateFeature(feature, weights.length / ROW_LENGTH);
  for (let at = row * ROW_LENGTH; weights[at] !== EMPTY; at = (at + ROW_LENGTH) % weights.length) {
    if (!weights.startsWith(check, at)) continue;
    for (let label = 0; label < sums.length; label++) {
      sums[label] = (sums[label] as number) + weights.charCodeAt(at + 2 + label) - ZERO_CODE;
    }
    return true;
  }
  return false;
}

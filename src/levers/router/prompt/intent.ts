/** What a prompt is for, from the model's probabilities. Where they leave doubt, the answer is never a cheap one. */
import {
  addEvidence,
  CLAUSE_BREAKS,
  estimateLabels,
  type FeatureSums,
  LABELS,
  type PromptLabel,
  weighWords,
} from "./model.ts";
import { findTextAfter, has, isOneOf } from "./words.ts";

export interface Intent {
  label: PromptLabel;
  unsure: boolean;
}

/** Labels that lead to the same route pool their probability. */
const ECONOMY: PromptLabel[] = ["read_only", "bounded_edit"];
const STANDARD: PromptLabel[] = ["failure", "implementation", "complex_coding"];
const DEEP: PromptLabel[] = ["analysis", "sensitive", "architecture", "recurring_failure"];
const GROUPS: PromptLabel[][] = [["conversation"], ["follow_up"], ["correction"], ECONOMY, STANDARD, DEEP];

const SURE = 0.5;
/** The probability that a floor needs. It is high, since a floor may go above the user's own setting. */
const SURE_OF_FLOOR = 0.75;
/** The probability that economy needs. It is raised too, since too cheap a model costs more than too dear a one. */
const SURE_OF_ECONOMY = 0.55;
/** With this much chance of deep work, a prompt is not taken for economy. */
const DEEP_DOUBT = 0.1;
/** A follow-up may inherit economy, so with this much chance of deep work it is unsure. */
const FOLLOW_UP_DOUBT = 0.2;
/** One sentence must be this sure of harder work to raise a prompt that is not a cheap one. */
const SURE_OF_SENTENCE = 0.8;
/** With a smaller share of its features known, a text is unlike all that the model was fitted on. */
const LEAST_KNOWN = 0.3;
const MAX_ECONOMY_WORDS = 90;
/**
 * A prompt with one of these phrases is never routed to economy, as it asks for judgement or touches something guarded.
 */
const NEVER_CHEAP =
  "root cause,causing,investigat*,diagnos*,analyze,analyse,audit,trade offs,tradeoff*,pros,opinion,recommend*,better," +
  "best way,should we,bottleneck*,race,deadlock*,leak*,edge cases,risk*,safe,unsafe,exploit*,attacker*,permission*," +
  "a bug,the bug,firewall,wallet*,why so,so slow,so much,so long,sometimes,intermittent*,some users,critical*," +
  "research,failure mode*,go wrong,ok to,good to merge,ready to merge,what explains,explain that,in every case," +
  "review this,review the,review my,reveiw,bugs,worth,justified,sudo,attack*,malicious,live site,live server,it live";
/**
 * These phrases ask to carry out a plan. The causes, risks and designs in its text are settled, so they are not judged.
 */
const PLAN_OPENERS = "implement the following plan,implement this plan,please implement this plan";
const UNKNOWN: Intent = { label: "implementation", unsure: true };

/** `sentences` holds the words of each sentence, and at least one. */
export function readIntent(sentences: string[][], weights: string): Intent {
  const text = ` ${sentences.flat().join(" ")} `;
  if (sentences.length > 1 && findTextAfter(text, PLAN_OPENERS)) return { label: "implementation", unsure: false };
  const parts = sentences.map((words) => weighWords(words, weights));
  const all = parts.reduce(addEvidence);
  let intent = judgeEvidence(all, weights, SURE);
  if (all.words > MAX_ECONOMY_WORDS && isLighter(intent.label, "failure")) intent = UNKNOWN;
  if (ECONOMY.includes(intent.label) && isNeverCheap(text)) intent = UNKNOWN;
  const steps = ECONOMY.includes(intent.label) ? sentences.flatMap(listLaterSteps) : [];
  if (parts.length === 1 && steps.length === 0) return intent;

  // A task is as hard as its hardest part, however much of the prompt is about an easy one.
  for (const part of [...parts, ...steps.map((words) => weighWords(words, weights))]) {
    if (part.words < 2) continue;
    const isCheap = ECONOMY.includes(intent.label) || intent.label === "conversation";
    const own = judgeEvidence(part, weights, isCheap ? SURE : SURE_OF_SENTENCE);
    if (own === UNKNOWN ? isCheap && isUnfamiliar(part) : raises(own, intent, isCheap)) intent = own;
  }
  return intent;
}

/** Whether a text rules out economy. A name such as `API_SECRET` does, unless it is only being renamed. */
function isNeverCheap(text: string): boolean {
  return has(text, NEVER_CHEAP) || (has(text, "_secret") && !has(text, "rename"));
}

/** What follows each comma, "and", "then" or "but", where that is long enough to be a task. */
function listLaterSteps(words: string[]): string[][] {
  return words.flatMap((word, at) =>
    isOneOf(word, CLAUSE_BREAKS) && words.length - at > 4 ? [words.slice(at + 1)] : [],
  );
}

function raises(part: Intent, whole: Intent, isCheap: boolean): boolean {
  if (part.unsure || !isLighter(whole.label, part.label)) return false;
  // A follow-up or a correction often restates its task, and keeps the thread's route unless that is deep.
  const goesOn = whole.label === "follow_up" || whole.label === "correction";
  return DEEP.includes(part.label) || (STANDARD.includes(part.label) && (isCheap || !goesOn || whole.unsure));
}

function judgeEvidence(evidence: FeatureSums, weights: string, sure: number): Intent {
  if (isUnfamiliar(evidence)) return UNKNOWN;
  const chances = estimateLabels(evidence, weights);
  const chanceOf = (label: PromptLabel): number => chances[LABELS.indexOf(label)] as number;
  const pool = (group: PromptLabel[]): number => group.reduce((sum, label) => sum + chanceOf(label), 0);
  const group = GROUPS.reduce((best, one) => (pool(one) > pool(best) ? one : best));
  const label = group.reduce((best, one) => (chanceOf(one) > chanceOf(best) ? one : best));
  // These two labels set a floor, so each must be likely by itself.
  const isFloor = label === "sensitive" || label === "recurring_failure";
  const unsure = isFloor ? chanceOf(label) < SURE_OF_FLOOR : pool(group) < sure;
  if (group === ECONOMY && (pool(ECONOMY) < SURE_OF_ECONOMY || pool(DEEP) >= DEEP_DOUBT)) return UNKNOWN;
  if (group === DEEP && pool(DEEP) < SURE) return UNKNOWN;
  return { label, unsure: unsure || (label === "follow_up" && pool(DEEP) >= FOLLOW_UP_DOUBT) };
}

function isUnfamiliar({ known, features }: FeatureSums): boolean {
  return known < features * LEAST_KNOWN;
}

function isLighter(a: PromptLabel, b: PromptLabel): boolean {
  return LABELS.indexOf(a) < LABELS.indexOf(b);
}

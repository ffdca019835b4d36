/** All that the rules can tell from a prompt. Nothing after this sees its text, apart from the classifier. */
import { inlineAsset } from "../../../lib/inline-asset.ts" with { type: "macro" };
import type { WorkKind } from "../terms.ts";
import { asksToLast, type Control, findControl, isControlAside, stripLeadIns } from "./controls.ts";
import { hashErrors } from "./errors.ts";
import { makeExcerpt } from "./excerpt.ts";
import { type Floor, findFloors } from "./floors.ts";
import { type Intent, readIntent } from "./intent.ts";
import { splitWords } from "./model.ts";
import { toProse } from "./names.ts";
import { extractOwnText } from "./quotes.ts";
import { splitClauses, splitSentences, toWords } from "./words.ts";

export interface Signals {
  /** Set for a prompt that asks for no work of its own. */
  idle?: "conversation" | "slash_command" | "task_notice" | "too_large";
  /** The controls, in the prompt's order. */
  controls: Control[];
  floors: Floor[];
  /** The least work that the prompt asks for by itself. A follow-up has none. */
  work?: WorkKind;
  /** Set for a prompt that goes on with the last turn, says that it went wrong, or reports a failure. */
  move?: "follow_up" | "correction" | "failure";
  /** `work` and `move` are only a guess. */
  unsure: boolean;
  /** Short hashes of the error messages in the prompt. */
  errors: number[];
  bytes: number;
  /** The prompt holds code, quotations or output. */
  pasted: boolean;
}

/** What the word lists find in a prompt, and the words that the model is to read. */
interface PromptMatches extends Omit<Signals, "work" | "move" | "unsure"> {
  sentences: string[][];
}

const NOTICES = ["<task-notification", "<subagent_notification"];

const MAX_PROMPT_BYTES = 2 * 1024 * 1024;
/** The binary starts with its JIT held back, and releases it for a prompt longer than this. */
const WORTH_COMPILING = 20_000;

/** The model reads this many sentences at each end of a prompt, since a task is stated at the start or the end. */
const END_SENTENCES = 6;
const SENTENCE_WORDS = 60;
/** A short request about a larger paste than this may be a large job. */
const MAX_ECONOMY_BYTES = 4000;

/** Extracts a prompt's signals. Only the script that fits the model passes other `weights`. */
export function readSignals(prompt: string, weights: string = inlineAsset("routing/prompt-weights.txt")): Signals {
  const { sentences, ...found } = readPrompt(prompt);
  if (found.idle) return { ...found, unsure: false };
  const intent: Intent =
    sentences.length > 0 ? readIntent(sentences, weights) : { label: "conversation", unsure: false };
  return applyIntent({ ...found, unsure: intent.unsure }, intent);
}

export function readPrompt(prompt: string): PromptMatches {
  const bytes = Buffer.byteLength(prompt);
  // Normalising can make a text many times longer, so the size is checked before and after.
  const text = bytes > MAX_PROMPT_BYTES ? "" : prompt.normalize("NFKC").replaceAll("\r\n", "\n").trim();
  const idle = Math.max(bytes, text.length) > MAX_PROMPT_BYTES ? "too_large" : detectNoticeOrCommand(text);
  if (idle) return { idle, controls: [], floors: [], errors: [], sentences: [], bytes, pasted: false };
  if (bytes > WORTH_COMPILING) Bun.unsafe.setJITPolicy(1);

  const said = extractOwnText(text).trim();
  const pasted = said !== text;
  const written = splitSentences(makeExcerpt(said));
  const worded = written.map(toWords);
  const prose = worded.map(toProse);
  const own = prose.join("");
  const lasting = asksToLast(own);
  const controls: Control[] = [];
  const sentences: string[][] = [];
  for (const [at, words] of worded.entries()) {
    const task = takeControls(words, lasting, controls);
    if (at >= END_SENTENCES && at < worded.length - END_SENTENCES) continue;
    const read = splitWords(task === words ? (prose[at] as string) : toProse(task)).slice(0, SENTENCE_WORDS);
    if (task && written[at]?.endsWith("?")) read.push("?");
    if (read.length > 0) sentences.push(read);
  }
  const errors = hashErrors(text);
  if (errors.length > 0) sentences.push(["_error"]);
  else if (pasted && sentences.length === 0) sentences.push(["_pasted"]);
  const floors = findFloors(own, pasted ? toProse(toWords(makeExcerpt(text))) : own);
  return { controls, floors, errors, sentences, bytes, pasted };
}

/** The model may add a floor that no word list found. It never takes one away. */
function applyIntent(signals: Signals, { label, unsure }: Intent): Signals {
  const { floors, errors, pasted } = signals;
  const move = errors.length > 0 ? "failure" : undefined;
  switch (label) {
    case "conversation":
    case "follow_up":
      if (unsure || move) return { ...signals, move: move ?? "follow_up", work: "implementation" };
      if (label === "conversation" && floors.length === 0 && !pasted) return { ...signals, idle: label };
      return { ...signals, move: "follow_up" };
    case "correction":
    case "failure":
      return { ...signals, move: label, work: "implementation" };
    case "sensitive":
    case "recurring_failure":
      if (!unsure) return { ...signals, floors: floors.includes(label) ? floors : [...floors, label] };
      return label === "sensitive" ? { ...signals, work: label } : { ...signals, move: "failure", work: "analysis" };
    case "read_only":
    case "bounded_edit":
      return signals.bytes > MAX_ECONOMY_BYTES
        ? { ...signals, work: "implementation", unsure: true }
        : { ...signals, work: label };
    default:
      return { ...signals, move, work: label };
  }
}

/** Adds a sentence's controls to `controls`, and returns the words that are left to say what the task is. */
function takeControls(words: string, lasting: ReturnType<typeof asksToLast>, controls: Control[]): string {
  let task = "";
  let isWhole = true;
  for (const whole of splitClauses(words)) {
    const clause = stripLeadIns(whole);
    const control = findControl(clause, lasting);
    if (control) controls.push(control);
    // "Use Sol to review this" also says what to do.
    if (control) task += extractPurpose(clause);
    if (control || isControlAside(clause)) isWhole = false;
    else task += whole;
  }
  return isWhole ? words : task;
}

/** `/review src` is a command, and `/usr/bin/make crashes` is not. */
function detectNoticeOrCommand(text: string): Signals["idle"] {
  if (NOTICES.some((notice) => text.startsWith(notice))) return "task_notice";
  const [name = ""] = text.slice(0, 200).replaceAll("\n", " ").split(" ");
  return name.length > 1 && name.lastIndexOf("/") === 0 && !name.includes(".") ? "slash_command" : undefined;
}

function extractPurpose(clause: string): string {
  const at = clause.indexOf(" to ", clause.indexOf(" ", 1) + 1);
  return at < 0 ? "" : clause.slice(at + 3);
}

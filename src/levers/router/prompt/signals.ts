/** All that the rules can tell from a prompt. Nothing after this sees its text, apart from the classifier. */
import type { Work } from "../terms.ts";
import { asksToLast, bare, type Control, controlIn, isControlAside } from "./controls.ts";
import { type Floor, floorsOf } from "./floors.ts";
import { ownText } from "./quotes.ts";
import { respell } from "./typos.ts";
import { clausesOf, wordsOf } from "./words.ts";
import { isSmallTalk, workOf } from "./work.ts";

export interface Signals {
  /** Set for a prompt that asks for no work of its own. */
  idle?: "conversation" | "slash_command" | "task_notice" | "too_large";
  /** In the prompt's order. */
  controls: Control[];
  floors: Floor[];
  /** The least work that it asks for by itself. A follow-up has none. */
  work?: Work;
  /** Set for a prompt that goes on with the last turn, says that it went wrong, or reports a failure. */
  move?: "follow_up" | "correction" | "failure";
  /** `work` and `move` are only a guess. */
  unsure: boolean;
  /** Short hashes of the error messages that it shows. */
  errors: number[];
  bytes: number;
  /** It holds code, quotations or output. */
  pasted: boolean;
}

const NOTICES = ["<task-notification", "<subagent_notification"];

const MAX_PROMPT_BYTES = 2 * 1024 * 1024;
/** The binary starts with its JIT held back, which suits a shorter prompt than this. */
const WORTH_COMPILING = 20_000;

export function signalsOf(prompt: string): Signals {
  const bytes = Buffer.byteLength(prompt);
  // Normalising can make a text many times longer, so the size is checked before and after.
  const text = bytes > MAX_PROMPT_BYTES ? "" : prompt.normalize("NFKC").replaceAll("\r\n", "\n").trim();
  const idle = Math.max(bytes, text.length) > MAX_PROMPT_BYTES ? "too_large" : noticeOrCommand(text);
  if (idle) return { idle, controls: [], floors: [], unsure: false, errors: [], bytes, pasted: false };
  if (bytes > WORTH_COMPILING) Bun.unsafe.setJITPolicy(1);

  const said = ownText(text).trim();
  const pasted = said !== text;
  const own = respell(wordsOf(said));
  const lasting = asksToLast(own);
  const controls: Control[] = [];
  const task: string[] = [];
  for (const whole of clausesOf(own)) {
    const clause = bare(whole);
    const control = controlIn(clause, lasting);
    if (control) controls.push(control);
    // "Use Sol to review this" also says what to do.
    const rest = control ? purposeOf(clause) : clause;
    if (rest.length > 2 && !isControlAside(rest)) task.push(rest);
  }
  const floors = floorsOf(own, pasted ? respell(wordsOf(text)) : own);
  if (floors.length === 0 && !pasted && isSmallTalk(task))
    return { idle: "conversation", controls, floors, unsure: false, errors: [], bytes, pasted };
  const work = workOf(task, text.length);
  return { controls, floors, work, unsure: !work, errors: [], bytes, pasted };
}

/** `/review src` is a command, and `/usr/bin/make crashes` is not. */
function noticeOrCommand(text: string): Signals["idle"] {
  if (NOTICES.some((notice) => text.startsWith(notice))) return "task_notice";
  const [name = ""] = text.slice(0, 200).replaceAll("\n", " ").split(" ");
  return name.length > 1 && name.lastIndexOf("/") === 0 && !name.includes(".") ? "slash_command" : undefined;
}

function purposeOf(clause: string): string {
  const at = clause.indexOf(" to ", clause.indexOf(" ", 1) + 1);
  return at < 0 ? "" : clause.slice(at + 3);
}

/**
 * Assesses what a prompt asks for, given the turns before it. It needs no state, models or config, so it works on logs
 * too.
 */
import type { Floor } from "./prompt/floors.ts";
import type { Signals } from "./prompt/signals.ts";
import { pickHarder, ROUTE_OF, type WorkKind } from "./terms.ts";

/** What a thread remembers of its last turn that asked for work. It holds no text. */
export interface LastTurn {
  work: WorkKind;
  uncertain: boolean;
  required: boolean;
  sensitive: boolean;
  /** Whether the turn was about a failure. */
  failing: boolean;
  /** Whether the user said that the turn before it had gone wrong. */
  corrected: boolean;
  /** Short hashes of the error messages that were shown since the work began. */
  errors: number[];
}

export interface ThreadFacts {
  /** The `lastTurn` of the previous prompt's assessment. A thread's first prompt has none. */
  lastTurn?: LastTurn;
  /** How many shell commands in a row had failed when the last turn ended. */
  failedCalls?: number;
  /** How many recurring failures the thread has had. */
  retryEscalations: number;
}

export interface PromptAssessment {
  /** Undefined for a prompt that asks for nothing, and for a follow-up to a turn that is not known. */
  work: WorkKind | undefined;
  /** The floors that the prompt or the thread's failures set. */
  floors: Floor[];
  /** The rules that fired, in order. */
  reasons: string[];
  /** The work is only a guess, so the user's own model and effort should stay. */
  uncertain: boolean;
  /** The prompt says that the last turn went wrong. */
  correction: boolean;
  /** A floor or the user's own request set the work, so it may go above the user's own model and effort. */
  required: boolean;
  /** What to pass on with the thread's next prompt. */
  lastTurn: LastTurn | undefined;
}

const FLOOR_WORK: Record<Floor, WorkKind> = {
  sensitive: "sensitive",
  explicit_depth: "analysis",
  orchestration: "architecture",
  recurring_failure: "recurring_failure",
  more_reasoning: "escalated",
};
const ESCALATIONS_BEFORE_CAUTION = 2;
export const FAILED_CALLS_BEFORE_RECURRENCE = 3;
const REMEMBERED_ERRORS = 8;

export function assessPrompt(signals: Signals, thread: ThreadFacts): PromptAssessment {
  const { idle, move } = signals;
  const { lastTurn: last } = thread;
  const recurs = !signals.floors.includes("recurring_failure") && recursInThread(signals, thread);
  const floors: Floor[] = recurs ? [...signals.floors, "recurring_failure"] : signals.floors;
  const hasFloor = floors.length > 0;
  if (idle || (move === "follow_up" && !last && !hasFloor && !signals.unsure)) {
    const reasons = [idle ?? "follow_up"];
    const uncertain = !idle || idle === "too_large";
    // A remark such as "thanks" closes a failure, so that the next failure counts as a new one.
    const lastTurn = last && idle === "conversation" ? { ...last, failing: false, corrected: false } : last;
    return { work: undefined, floors, reasons, uncertain, correction: false, required: false, lastTurn };
  }

  const continued = move === "follow_up" || move === "correction" ? last : undefined;
  let work = continued ? pickHarder(continued.work, signals.work) : (signals.work ?? "implementation");
  const uncertain = !hasFloor && (signals.unsure || (continued?.uncertain ?? move === "correction"));
  const reasons: string[] = recurs ? [...floors, "thread_failures"] : [...floors];
  if (continued && move) reasons.push(move);
  else if (!hasFloor) reasons.push(uncertain ? "uncertain" : `rules_${work}`);
  for (const floor of floors) work = pickHarder(work, FLOOR_WORK[floor]);
  if (liftAfterRetries(work, thread) !== work) reasons.push("after_retries");
  work = liftAfterRetries(work, thread);

  const isFailure = move === "failure" || floors.includes("recurring_failure");
  const correction = move === "correction" || floors.includes("recurring_failure");
  const required = hasFloor || (continued?.required ?? false);
  const streak = isFailure || continued ? last : undefined;
  const lastTurn: LastTurn = {
    work,
    uncertain,
    required,
    sensitive: floors.includes("sensitive") || (continued?.sensitive ?? false),
    failing: isFailure || (continued?.failing ?? false),
    corrected: move === "correction" || signals.floors.includes("recurring_failure") || (continued?.corrected ?? false),
    errors: [...signals.errors, ...(streak?.errors ?? [])].slice(0, REMEMBERED_ERRORS),
  };
  return { work, floors, reasons, uncertain, correction, required, lastTurn };
}

/** Raises economy work to implementation in a thread whose failures keep coming back. */
export function liftAfterRetries(work: WorkKind, { retryEscalations }: ThreadFacts): WorkKind {
  return retryEscalations >= ESCALATIONS_BEFORE_CAUTION && ROUTE_OF[work] === "economy" ? "implementation" : work;
}

/** Whether a prompt that does not say so itself is about a failure that the thread has already tried to fix. */
function recursInThread({ move, errors }: Signals, { lastTurn: last, failedCalls = 0 }: ThreadFacts): boolean {
  if (!move) return false;
  if (failedCalls >= FAILED_CALLS_BEFORE_RECURRENCE) return true;
  if (!last || move === "follow_up") return false;
  if (errors.some((error) => last.errors.includes(error))) return true;
  return last.failing && last.corrected;
}

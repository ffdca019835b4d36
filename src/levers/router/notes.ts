/** Routes each logged prompt while its text is at hand, by the rules alone, and keeps only the route. */
import type { ContextItem, Step } from "../../core/ledger.ts";
import type { NoteTaker } from "../../ledger/reading.ts";
import { assessPrompt, type ThreadFacts } from "./assess.ts";
import { type Demand, findBasis } from "./main-thread/choose.ts";
import { readSignals } from "./prompt/signals.ts";

export interface RouteNote extends Pick<Demand, "basis" | "work" | "followsUp"> {
  uncertain?: true;
  /** The prompt has a pin or a choice, which only the live hook can resolve. */
  hasControl?: true;
  /** A floor or the last turn settles the route, so the prompt is never sent to the classifier. */
  isSettled?: true;
}

export const startRouteNotes: NoteTaker = () => {
  const thread: Required<Pick<ThreadFacts, "failedCalls">> & ThreadFacts = { retryEscalations: 0, failedCalls: 0 };
  return ({ event, request }): RouteNote | undefined => {
    if (event.thread) return undefined;
    if (event.kind === "tool" && request?.kind === "shell")
      thread.failedCalls = event.use.failed ? thread.failedCalls + 1 : 0;
    if (event.kind === "tool" || event.typed === undefined) return undefined;

    const signals = readSignals(event.typed);
    if (signals.idle === "task_notice") return undefined;
    const assessment = assessPrompt(signals, thread);
    const { work, floors, reasons, uncertain, lastTurn } = assessment;
    Object.assign(thread, { lastTurn, failedCalls: 0 });
    if (floors.includes("recurring_failure")) thread.retryEscalations++;
    if (signals.controls.length > 0) return { basis: "own", hasControl: true, isSettled: true };
    const goesOn = !signals.unsure && (signals.move === "follow_up" || signals.move === "correction");
    return {
      basis: work ? findBasis(assessment) : signals.idle === "conversation" ? "talk" : "own",
      work,
      followsUp: reasons.includes("follow_up") || undefined,
      uncertain: uncertain || undefined,
      isSettled: !work || floors.length > 0 || goesOn || undefined,
    };
  };
};

/** The prompt that starts a turn with this step, if one does. Of several, the last counts. */
export function findPrompt(step: Step, previous: Step | undefined): ContextItem | undefined {
  return step.opening?.findLast(isPrompt) ?? previous?.added.findLast(isPrompt);
}

/** Reads a prompt's note. A typed command has none, and the router leaves it alone. */
export function readRouteNote({ notes }: ContextItem): RouteNote {
  return (notes?.router as RouteNote | undefined) ?? { basis: "own", isSettled: true };
}

function isPrompt({ cause, part, notes }: ContextItem): boolean {
  return cause === "prompts" && (part === "command" || notes?.router !== undefined);
}

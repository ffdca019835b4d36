/** Turns a part into the threads that levers and reports work on, and cuts threads to the requests that are billed. */
import type { Aside, ContextItem, Ledger, Step, Thread } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import { type ItemLabel, type Label, type Part, walkPart } from "./part.ts";
import { makeItem, type SentItem, sizeSteps, sizeTotals } from "./sizes.ts";

/** Milliseconds since 1970. A request at `until` is already outside. */
export interface TimeLimits {
  since?: number;
  until?: number;
}

/** A thread while its part is walked. */
interface ThreadInProgress {
  steps: Step[];
  asides: Aside[];
  /** The `opening`, `compaction` and `skills` that the next step will get. */
  opening: ContextItem[] | undefined;
  branch: Step["branch"];
  compaction: Step["compaction"];
  skills: string[] | undefined;
  /** Every item before the thread's first step, with undefined for each compaction among them. */
  unplaced: (ContextItem | undefined)[];
}

/** Builds a part's threads. They take over and modify the part's requests, so a part can be used only once. */
export function buildThreads(part: Part): Thread[] {
  const { lengths, tokens, notes } = part;
  const hasNotes = Object.keys(notes).length > 0;
  const drafts = new Map<string | undefined, ThreadInProgress>();
  // Most parts have only the log's own context.
  const own = drafts.getOrInsert(undefined, startThread());
  const findDraft = (thread: string | undefined): ThreadInProgress =>
    thread === undefined ? own : (drafts.get(thread) ?? drafts.getOrInsert(thread, startThread()));
  walkPart(
    part,
    (request) => addRequest(findDraft(request.thread), request),
    (label, entry) => {
      if (label.kind === "item")
        addItem(
          findDraft(label.thread),
          makeItem(label, lengths[entry] as number, tokens?.[entry] ?? 0, hasNotes ? notes[entry] : undefined),
        );
      else addMilestone(findDraft(label.thread), label);
    },
  );
  const threads: Thread[] = [];
  for (const { steps, asides, unplaced } of drafts.values()) {
    const first = steps[0] ?? asides[0];
    if (!first) continue;
    const thread: Thread = { actor: first.actor, steps, asides, earlier: [] };
    if (steps.length > 0 && !part.tokens) sizeSteps(steps);
    if (steps.length === 0) {
      thread.totalled = part.tokens
        ? unplaced.filter((item) => item !== undefined)
        : sizeTotals(asides, countSends(unplaced));
    }
    threads.push(thread);
  }
  return threads;
}

/** The same conversations, billed only for their requests within the limits. */
export function cutLedger(ledger: Ledger, limits: TimeLimits): Ledger {
  return ledger.map((one) => ({ ...one, threads: cutToPeriod(one.threads, limits) }));
}

export function cutToPeriod(threads: Thread[], { since, until }: TimeLimits): Thread[] {
  if (since === undefined && until === undefined) return threads;
  const isBilled = ({ time }: Aside): boolean => time >= (since ?? -Infinity) && time < (until ?? Infinity);
  return threads.flatMap((thread) => cutThread(thread, isBilled));
}

/** Cuts a thread into one thread for each unbroken run of billed steps. There is nearly always one run, or none. */
export function cutThread(thread: Thread, isBilled: (request: Aside) => boolean): Thread[] {
  const { actor, earlier, steps, totalled } = thread;
  const runs: Thread[] = [];
  let run: Step[] | undefined;
  for (const [index, step] of steps.entries()) {
    if (!isBilled(step)) {
      run = undefined;
    } else if (run) {
      run.push(step);
    } else {
      run = [step];
      const before = step.opening ? [] : earlier.concat(steps.slice(0, index));
      const context = before.slice(
        Math.max(
          0,
          before.findLastIndex(({ opening }) => opening),
        ),
      );
      runs.push({ actor, steps: run, asides: [], earlier: context });
    }
  }
  const asides = thread.asides.filter(isBilled);
  const last = runs.at(-1);
  if (last) last.asides = asides;
  else if (asides.length > 0) runs.push({ actor, steps: [], asides, earlier: [], totalled });
  return runs;
}

function startThread(): ThreadInProgress {
  return {
    steps: [],
    asides: [],
    opening: [],
    branch: undefined,
    compaction: undefined,
    skills: undefined,
    unplaced: [],
  };
}

function addRequest(draft: ThreadInProgress, request: UsageRecord): void {
  if (request.purpose) {
    draft.asides.push(request);
    return;
  }
  const step = request as Step;
  step.opening = draft.opening;
  step.added = [];
  step.branch = draft.opening ? undefined : draft.branch;
  // What a branch finds of the cache does not depend on the pause before it alone.
  if (step.branch) step.missReason ??= "unknown";
  step.compaction = draft.compaction;
  step.skills = draft.skills;
  draft.steps.push(step);
  draft.opening = undefined;
  draft.branch = undefined;
  draft.compaction = undefined;
  draft.skills = undefined;
}

function addItem({ steps, opening, branch, unplaced }: ThreadInProgress, item: ContextItem): void {
  const last = steps.at(-1) as Step;
  (opening ?? last.added).push(item);
  if (!opening && item.cause === "tool_results") last.hasResult = true;
  branch?.added.push(item);
  if (steps.length === 0) unplaced.push(item);
}

function addMilestone(draft: ThreadInProgress, label: Exclude<Label, ItemLabel>): void {
  if (label.kind === "skill") {
    draft.skills = [...(draft.skills ?? []), label.name];
  } else if (label.kind === "interruption") {
    const last = draft.steps.at(-1);
    if (last) last.interrupted = true;
  } else if (label.kind === "branch") {
    draft.branch = { after: label.after, held: [], added: [] };
    // A compaction that no request followed is left behind with the branch that it was on.
    if (label.after && draft.steps.length > 0) draft.opening = draft.compaction = undefined;
  } else if (label.kind === "opening") {
    draft.opening ??= [];
  } else if (label.kind === "compaction") {
    const { trigger, tokensBefore, tokensAfter } = label;
    draft.compaction = { trigger, tokensBefore, tokensAfter };
    draft.opening = draft.opening?.filter(({ cause }) => cause === "prefix") ?? [];
    if (draft.steps.length === 0) draft.unplaced.push(undefined);
  }
}

/**
 * Counts how often each item was sent: once for each later reply, up to a compaction. A run of agent text is one reply.
 */
function countSends(unplaced: ThreadInProgress["unplaced"]): SentItem[] {
  const items: SentItem[] = [];
  let sends = 0;
  for (const [index, item] of [...unplaced.entries()].reverse()) {
    if (item) items.push({ ...item, sends });
    else sends = 0;
    if (item?.cause === "agent_text" && unplaced[index - 1]?.cause !== "agent_text") sends++;
  }
  return items.reverse();
}

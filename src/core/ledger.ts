/**
 * The ledger: every conversation as the requests that were billed and as what filled their context. It is plain data
 * and holds no text, only sizes, paths and the names of tools and programs. It is never changed in place: a simulation
 * returns a new ledger, which shares what it left alone.
 */
import type { ClientSetup, ContextText, LoggedCompaction, ToolAction, UsageRecord } from "./logs.ts";
import type { Prices } from "./prices.ts";

export type Ledger = Conversation[];

export interface Conversation {
  /** The hash of the client's session id, as in the decision log. */
  id: string;
  /** The client's id. */
  client: string;
  /** The profile folder that holds the conversation's log, as the client lists it. */
  home?: string;
  /** `home` belongs to an app, such as Xcode, and is not a profile. Nothing that we set up applies there. */
  isInApp?: boolean;
  cwd: string | undefined;
  /** The main checkout of the conversation's repository, even if it ran in a worktree that has since been deleted. */
  repository?: string;
  /** The path of `cwd` in the main checkout. Outside a repository, it is `cwd` with its links resolved. */
  folder?: string;
  setup: ClientSetup;
  /** The prices that the repository's config sets in place of the list prices. */
  prices?: Prices;
  threads: Thread[];
  /** False where the client logged no request at all. */
  logsUsage: boolean;
}

/** One context and the requests that sent it: the main conversation's, or one worker's. */
export interface Thread {
  actor: UsageRecord["actor"];
  steps: Step[];
  asides: Aside[];
  /** The steps before `steps` that are not billed here, because a fork copied them or they precede the period. */
  earlier: Step[];
  /** For a log that has only totals and no steps: an estimate of what the prompt tokens were spent on. */
  totalled?: ContextItem[];
}

/** A request that is billed but does not move the conversation on, such as a compaction or a recap. */
export interface Aside extends UsageRecord {
  /** How many such requests a simulation expects, which can be a fraction. The default is one. */
  count?: number;
}

/** A request that moves the conversation on. An item stays in context until the next step that has an `opening`. */
export interface Step<Item = ContextItem> extends UsageRecord {
  /** All that a new context holds, prefix first. It is set on a thread's first step, and after each compaction. */
  opening?: Item[];
  /** What entered the context after this request: its answer, the results of its calls and the user's next prompt. */
  added: Item[];
  /** True if `added` is known to hold a tool's result. It saves a search, which a plan would repeat for each step. */
  hasResult?: boolean;
  /** Set where the user went back in the conversation just before this request. */
  branch?: Branch<Item>;
  /** The compaction that came just before this request, where the log shows one. */
  compaction?: LoggedCompaction;
  /** The skills that were invoked since the step before. */
  skills?: string[];
  /** The user stopped the agent after this request. */
  interrupted?: boolean;
  /** A simulation sent this request to another model than the conversation is set to. */
  isRerouted?: boolean;
  /** How many such requests a simulation expects, as on an `Aside`. */
  count?: number;
}

/** A return to an earlier point of a thread. Its items are also among those of the steps that first had them. */
export interface Branch<Item = ContextItem> {
  /** The id of the step that the branch continues from, if any. */
  after: string | undefined;
  /** What the context held at that point, and what entered it since. */
  held: Item[];
  added: Item[];
}

/** Something that entered a context, as the log shows it. */
export interface LoggedItem extends Omit<ContextText, "cause"> {
  /** A tool's result has the tool as its `part`, and the file or the shell program as its `name`. */
  cause: ContextText["cause"] | "tool_results";
  action?: ToolAction;
  failed?: boolean;
  /** What levers noted about the item while its text was being read, by lever id. */
  notes?: Record<string, unknown>;
}

export interface ContextItem extends LoggedItem {
  /** The item's estimated share of the context's measured growth. If it replaces an item, this is the difference. */
  tokens: number;
}

/**
 * Copies a request. Every copy has all the fields of a step, in one order, since code runs faster on objects of a single
 * shape. A plan makes some hundred thousand copies, and a spread takes several times as long.
 */
export function copyRequest<Request extends Aside>(request: Request): Request {
  const step = request as Aside as Step;
  return {
    id: step.id,
    answerId: step.answerId,
    time: step.time,
    sent: step.sent,
    billedUsd: step.billedUsd,
    tokens: step.tokens,
    model: step.model,
    actor: step.actor,
    agent: step.agent,
    startedBy: step.startedBy,
    thread: step.thread,
    effort: step.effort,
    purpose: step.purpose,
    requests: step.requests,
    isRemainder: step.isRemainder,
    isEstimated: step.isEstimated,
    terms: step.terms,
    missReason: step.missReason,
    cacheTtl: step.cacheTtl,
    opening: step.opening,
    added: step.added,
    hasResult: step.hasResult,
    branch: step.branch,
    compaction: step.compaction,
    skills: step.skills,
    interrupted: step.interrupted,
    isRerouted: step.isRerouted,
    count: step.count,
  } satisfies Record<keyof Step, unknown> as Aside as Request;
}

/** Every request that is billed to a conversation. */
export function listRequests({ threads }: { threads: Pick<Thread, "steps" | "asides">[] }): Aside[] {
  return ([] as Aside[]).concat(...threads.flatMap(({ steps, asides }) => [steps, asides]));
}

/** When a request was sent, or failing that, when it was answered. A cache's lifetime runs from then. */
export function findStartTime({ sent, time }: UsageRecord): number {
  return sent ?? time;
}

/** Maps every thread of a ledger. A conversation whose threads are all unchanged stays the same object. */
export function changeThreads(ledger: Ledger, change: (thread: Thread, conversation: Conversation) => Thread): Ledger {
  return ledger.map((conversation) => {
    const threads = conversation.threads.map((thread) => change(thread, conversation));
    return threads.every((thread, index) => thread === conversation.threads[index])
      ? conversation
      : { ...conversation, threads };
  });
}

/** Returns the index of the last step whose context still holds what was added after the step at `index`. */
export function findLastHolder(steps: Step[], index: number): number {
  let last = index;
  while (steps[last + 1] && !steps[last + 1]?.opening) last++;
  return last;
}

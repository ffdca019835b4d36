/** Where one conversation's money went: request by request, and by turn, tool result and subagent. */
import { LIFETIME_MILLISECONDS } from "../../core/conversation-state.ts";
import {
  type Aside,
  type ContextItem,
  type Conversation,
  findLastHolder,
  findStartTime,
  listRequests,
  type Step,
  type Thread,
} from "../../core/ledger.ts";
import { costOfRequest, plainId, promptSize } from "../../core/prices.ts";
import { chargeConversation } from "../../ledger/causes.ts";
import { type Spend, spendOf } from "../../ledger/spend.ts";
import { compareSpend, toTimestamp } from "../report/conversations.ts";

export interface ConversationExplanation {
  /** Every request that moved the main conversation on, in order. */
  context: ContextPoint[];
  turn_count: number;
  dearest_turns: TurnCost[];
  dearest_tool_results: ToolResultCost[];
  /** Dearest first. */
  subagents: Subagent[];
}

export interface ContextPoint {
  time: string | undefined;
  /** All that the request sent. */
  tokens: number;
  cost_usd: number | undefined;
  /** Whether a compaction came just before the request. */
  compaction: boolean;
  /** The time since the request before, where that is long enough for a cache to expire. */
  pause_minutes: number | undefined;
  /** Why the request missed the cache, and how much more it cost than a hit. */
  miss: { reason: string; cost_usd: number | null } | undefined;
}

/** All that was spent from one of the user's prompts to the next, by subagents too. */
export interface TurnCost extends Spend {
  /** The turn's number, counted from 1. */
  turn: number;
  started_at: string | undefined;
  /** The main conversation's calls, the commonest tool first. */
  tools: { tool: string; calls: number }[];
}

export interface ToolResultCost {
  tool: string;
  /** The file, the shell program or the subagent. */
  name: string | undefined;
  actor: Thread["actor"];
  time: string | undefined;
  tokens: number;
  /** How many requests sent the result. Undefined where the log has only totals. */
  requests: number | undefined;
  cost_usd: number | null;
  /** The result's share of the conversation's cost. */
  share: number;
}

export interface Subagent extends Spend {
  agent: string | undefined;
  models: string[];
  started_at: string | undefined;
}

/** A conversation's cost, by what it was charged to. If no request has a price, the amounts serve only as shares. */
interface Charges {
  isPriced: boolean;
  total: number;
  results: Map<object, number>;
  misses: Map<Step, ContextPoint["miss"]>;
}

const DEAREST = 5;
const MINUTE_MILLISECONDS = 60_000;

/** `isPriced` says whether any of its requests has a price. */
export function explainConversation(conversation: Conversation, isPriced: boolean): ConversationExplanation {
  const { parent = [], worker = [] } = Object.groupBy(conversation.threads, ({ actor }) => actor);
  // A log that was rewritten, or that a backup completes, gives the main conversation several threads.
  const steps = parent.flatMap((thread) => thread.steps);
  if (parent.length > 1) steps.sort((a, b) => a.time - b.time);
  const charges = collectCharges(conversation, isPriced);
  const turns = listTurns(conversation, steps);
  return {
    context: steps.map((step, index) => describeStep(step, steps[index - 1], conversation, charges)),
    turn_count: turns.length,
    dearest_turns: turns.sort(compareSpend).slice(0, DEAREST),
    dearest_tool_results: listDearestResults(conversation, charges),
    subagents: worker.map((thread) => describeSubagent(thread, conversation)).sort(compareSpend),
  };
}

function collectCharges(conversation: Conversation, isPriced: boolean): Charges {
  const charges: Charges = { isPriced, total: 0, results: new Map(), misses: new Map() };
  chargeConversation(conversation, isPriced, (label, usd, missed) => {
    charges.total += usd;
    if (label.cause === "tool_results") charges.results.set(label, (charges.results.get(label) ?? 0) + usd);
    if (missed) charges.misses.set(missed, { reason: label.part, cost_usd: isPriced ? usd : null });
  });
  return charges;
}

function describeStep(
  step: Step,
  previous: Step | undefined,
  { prices }: Conversation,
  charges: Charges,
): ContextPoint {
  const pause = previous ? findStartTime(step) - findStartTime(previous) : 0;
  return {
    time: toTimestamp(step.time),
    tokens: promptSize(step.tokens),
    cost_usd: costOfRequest(step, prices),
    compaction: step.compaction !== undefined,
    pause_minutes: pause > LIFETIME_MILLISECONDS["5m"] ? Math.round(pause / MINUTE_MILLISECONDS) : undefined,
    miss: charges.misses.get(step),
  };
}

/**
 * Groups requests into turns. A side request joins the turn that was under way. Spend logged only as a total joins
 * none.
 */
function listTurns({ threads, prices }: Conversation, steps: Step[]): TurnCost[] {
  const turns: { start: number; steps: Step[]; others: Aside[] }[] = [];
  for (const [index, step] of steps.entries()) {
    const entering = step.opening ?? steps[index - 1]?.added ?? [];
    if (index === 0 || entering.some(isTyped)) turns.push({ start: findStartTime(step), steps: [], others: [] });
    turns.at(-1)?.steps.push(step);
  }
  const others = threads.flatMap((thread) =>
    thread.actor === "parent" ? thread.asides : listRequests({ threads: [thread] }),
  );
  for (const request of others.filter(({ purpose }) => purpose !== "unitemised"))
    (turns.findLast(({ start }) => start <= findStartTime(request)) ?? turns[0])?.others.push(request);
  return turns.map((turn, index) => ({
    turn: index + 1,
    started_at: toTimestamp(turn.start),
    tools: countCalls(turn.steps),
    ...spendOf([...turn.steps, ...turn.others], prices),
  }));
}

function isTyped({ cause, part }: ContextItem): boolean {
  return cause === "prompts" && (part === "prompt" || part === "command");
}

function countCalls(steps: Step[]): TurnCost["tools"] {
  const results = steps.flatMap(({ added }) => added.filter(({ cause }) => cause === "tool_results"));
  const byTool = Map.groupBy(results, ({ part }) => part);
  return Array.from(byTool, ([tool, { length }]) => ({ tool, calls: length })).sort((a, b) => b.calls - a.calls);
}

/** A result that a fork inherited counts too, for the fork's own requests that sent it again. */
function listDearestResults({ threads }: Conversation, { results, isPriced, total }: Charges): ToolResultCost[] {
  const ranked = [...results].filter(([, usd]) => usd > 0).sort(([, a], [, b]) => b - a);
  const dearest = new Map(ranked.slice(0, DEAREST));
  const found: ToolResultCost[] = [];
  for (const { actor, earlier, steps, totalled = [] } of threads) {
    const all = [...earlier, ...steps];
    const add = (item: ContextItem, time?: number, firstHolder?: number): void => {
      const usd = dearest.get(item);
      if (usd === undefined) return;
      dearest.delete(item);
      const requests =
        firstHolder === undefined
          ? undefined
          : findLastHolder(all, firstHolder) + 1 - Math.max(firstHolder, earlier.length);
      const amounts = {
        tokens: Math.round(item.tokens),
        requests,
        cost_usd: isPriced ? usd : null,
        share: usd / total,
      };
      found.push({ tool: item.part, name: item.name, actor, time: toTimestamp(time), ...amounts });
    };
    for (const item of totalled) add(item);
    for (const [index, { opening = [], added, time }] of all.entries()) {
      for (const item of opening) add(item, time, index);
      for (const item of added) add(item, time, index + 1);
    }
  }
  return found.sort((a, b) => b.share - a.share);
}

function describeSubagent(thread: Thread, { prices }: Conversation): Subagent {
  const requests = listRequests({ threads: [thread] });
  return {
    agent: requests.find(({ agent }) => agent)?.agent,
    models: [...new Set(requests.map(({ model }) => plainId(model)))],
    started_at: toTimestamp(requests[0]?.time),
    ...spendOf(requests, prices),
  };
}

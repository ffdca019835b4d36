/** What a history shows to be unused. */
import type { ContextItem, Conversation, Ledger, Step } from "../../core/ledger.ts";
import { listRequests } from "../../core/ledger.ts";

/** Nothing is called unused on less. */
export const ENOUGH = { conversations: 10, days: 7 };
const DAY_MILLISECONDS = 86_400_000;

export function isEnoughHistory(conversations: Conversation[]): boolean {
  const starts = conversations.map(findStart).filter(Number.isFinite);
  const [first, last] = [starts.reduce((a, b) => Math.min(a, b), Infinity), starts.reduce((a, b) => Math.max(a, b), 0)];
  return starts.length >= ENOUGH.conversations && last - first >= ENOUGH.days * DAY_MILLISECONDS;
}

/** NaN for a conversation without a request. */
export function findStart(conversation: Conversation): number {
  return (conversation.threads[0]?.steps[0] ?? listRequests(conversation)[0])?.time ?? Number.NaN;
}

/** The names of the tools that were called, the skills that were invoked and the agents that were started. */
export function listUsedNames(ledger: Ledger): Set<string> {
  const names = new Set<string>();
  const noteCalls = (items: ContextItem[] = []): void => {
    for (const item of items) {
      const tool = findCalledTool(item);
      if (tool) names.add(tool);
    }
  };
  for (const { earlier, steps, totalled } of ledger.flatMap(({ threads }) => threads)) {
    noteCalls(totalled);
    for (const step of [...earlier, ...steps]) {
      noteCalls(step.added);
      for (const skill of step.skills ?? []) names.add(skill);
      if (step.agent) names.add(step.agent);
    }
  }
  return names;
}

export function findCalledTool({ cause, part, name }: ContextItem): string | undefined {
  return cause === "tool_results" ? part : part === "tool_input" ? name : undefined;
}

/** The main thread's first request, if it is in the ledger's period. */
export function findFirstStep({ threads }: Conversation): Step | undefined {
  const main = threads.find(({ actor }) => actor === "parent");
  return main?.earlier.length === 0 ? main.steps[0] : undefined;
}

/** The conversations whose first request listed a text, by the text's part and name. */
export function groupByListing(ledger: Ledger): Map<string, Conversation[]> {
  const groups = new Map<string, Conversation[]>();
  for (const conversation of ledger) {
    const listed = findFirstStep(conversation)?.opening?.filter(({ cause }) => cause === "prefix");
    for (const key of new Set(listed?.map(keyOf))) groups.getOrInsertComputed(key, () => []).push(conversation);
  }
  return groups;
}

export function keyOf({ part, name }: { part: string; name?: string }): string {
  return `${part} ${name}`;
}

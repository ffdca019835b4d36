/** Joins the parts that log files give into conversations, in which each request is billed once. */
import type { Aside, Conversation, Ledger, Step, Thread } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import { isFirstSight, type LogPart, type SizedThread } from "./part.ts";

/**
 * A request that several parts hold belongs to the first of them, so originals must come before their forks. Requests
 * from before `since` are left out. The ledger takes over the parts' requests, and gives each its fullest figures.
 */
export function assembleLedger(parts: Iterable<LogPart>, since?: number): Ledger {
  const conversations = new Map<string, Conversation>();
  const billed = new Map<string, UsageRecord>();
  const claim = (request: UsageRecord): boolean =>
    (since === undefined || request.time >= since) && isFirstSight(request, billed);

  for (const { conversation: id, client, cwd, place, setup, threads } of parts) {
    if (id === undefined) continue;
    const conversation = conversations.get(id) ?? { id, client, cwd, ...place, setup, threads: [], logsUsage: false };
    conversations.set(id, conversation);
    conversation.logsUsage ||= threads.some(({ steps, asides }) => steps.length + asides.length > 0);
    conversation.threads.push(...threads.flatMap((thread) => cutThread(thread, claim)));
  }
  return [...conversations.values()];
}

/** One thread for each unbroken run of steps that are billed here. There is nearly always one run, or none. */
function cutThread(logged: SizedThread, claim: (request: UsageRecord) => boolean): Thread[] {
  const all = logged.steps;
  const threads: Thread[] = [];
  let run: Step[] | undefined;
  for (const [index, step] of all.entries()) {
    if (!claim(step)) {
      run = undefined;
    } else if (run) {
      run.push(step);
    } else {
      run = [step];
      const start = all.findLastIndex(({ opening }, at) => opening && at <= index);
      threads.push({ actor: step.actor, steps: run, asides: [], earlier: all.slice(start, index) });
    }
  }
  const asides: Aside[] = logged.asides.filter(claim);
  const [last, [aside]] = [threads.at(-1), asides];
  if (last) last.asides = asides;
  else if (aside) threads.push({ actor: aside.actor, steps: [], asides, earlier: [], totalled: logged.totalled });
  return threads;
}

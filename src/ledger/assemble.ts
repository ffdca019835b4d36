/** Joins the parts that log files give into conversations, in which each request is billed once. */
import type { Aside, Conversation, Ledger, Step, Thread } from "../core/ledger.ts";
import type { UsageRecord } from "../core/logs.ts";
import { isFirstSight, type LoggedThread, type LogPart } from "./part.ts";
import { sizeSteps, sizeTotals } from "./sizes.ts";

/**
 * A request that several parts hold belongs to the first of them, so originals must come before their forks. Requests
 * from before `since` are left out. The parts are not changed.
 */
export function assembleLedger(parts: Iterable<LogPart>, since?: number): Ledger {
  const conversations = new Map<string, Conversation>();
  const billed = new Map<string, UsageRecord>();
  const claim = (request: UsageRecord): boolean =>
    (since === undefined || request.time >= since) && isFirstSight(request, billed);

  for (const { conversation: id, client, cwd, setup, threads } of parts) {
    if (id === undefined) continue;
    const conversation = conversations.get(id) ?? { id, client, cwd, setup, threads: [], logsUsage: false };
    conversations.set(id, conversation);
    conversation.logsUsage ||= threads.some(({ steps, asides }) => steps.length + asides.length > 0);
    conversation.threads.push(...threads.flatMap((thread) => cutThread(thread, claim)));
  }
  return [...conversations.values()];
}

/** One thread for each unbroken run of steps that are billed here. There is nearly always one run, or none. */
function cutThread(logged: LoggedThread, claim: (request: UsageRecord) => boolean): Thread[] {
  const all = sizeSteps(logged.steps);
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
  const asides: Aside[] = logged.asides.map((aside) => ({ ...aside })).filter(claim);
  const [last, [aside]] = [threads.at(-1), asides];
  if (last) last.asides = asides;
  else if (aside) threads.push({ actor: aside.actor, steps: [], asides, earlier: [], totalled: sizeTotals(logged) });
  return threads;
}

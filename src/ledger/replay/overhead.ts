/** What one compaction adds to the bill, besides sending the context once more. */
import { SUMMARY_TOKENS } from "../../core/cost.ts";
import type { ContextItem, Ledger, Step, Thread } from "../../core/ledger.ts";
import { promptSize } from "../../core/prices.ts";
import { grouped } from "../../lib/format.ts";
import { mean, sum } from "../../lib/statistics.ts";
import type { Scenario } from "../capabilities.ts";
import { countPrefix } from "./cache.ts";
import { findTimeline, OPENS, type ReplayTimeline } from "./timeline.ts";

export interface Overhead {
  /** The tokens that the model writes for the summary. */
  output: number;
  /** The tokens that a new context holds besides its prefix: the summary, and what the client attaches to it. */
  summary: number;
  /** The share of the prefix that the new context still finds in the cache. */
  keptPrefix: number;
  /** The tokens that the agent then reads again, and the requests that this takes. */
  reread: number;
  requests: number;
}

/** The `part` of the item that marks a context as opened by a simulation. */
export const REREAD_PART = "reread";

/** The size of the client's instruction to summarise. */
export const INSTRUCTION_TOKENS = 1500;

/** The high case is the re-reading that public conversations show. The others allow for what logs cannot show. */
const RECOVERY: Record<Scenario, Pick<Overhead, "reread" | "requests">> = {
  low: { reread: 40_000, requests: 12 },
  expected: { reread: 15_000, requests: 4 },
  high: { reread: 8000, requests: 2 },
};
const ENOUGH_COMPACTIONS = 5;
/** Files that are read again within this many requests count as lost to the compaction. */
export const RECOVERY_STEPS = 20;
/** After compactions in public logs, Claude Code and Codex each took one more request for this much re-reading. */
export const TOKENS_PER_REREAD = 5600;

/**
 * What a thread's context gained just after the client's own compactions, and what it would have gained at its usual
 * pace.
 */
interface Recoveries {
  gained: number;
  usual: number;
}

const recoveriesByThread = new WeakMap<ReplayTimeline, Recoveries>();
const samplesByThread = new WeakMap<Thread, Partial<Overhead>[]>();

/**
 * Estimates the overhead from the means of the user's own compactions, if there are enough. A log shows only the
 * re-reading of named files, so the user's own figure can raise that assumption, but never lower it.
 */
export function estimateOverhead(ledger: Ledger, scenario: Scenario): Overhead & { isOwn: boolean } {
  const samples = ledger.flatMap(({ threads }) =>
    threads.flatMap((thread) => samplesByThread.getOrInsertComputed(thread, measureCompactions)),
  );
  const measure = (key: keyof Overhead): number | undefined => {
    const values = samples.flatMap((sample) => sample[key] ?? []);
    return values.length >= ENOUGH_COMPACTIONS ? mean(values) : undefined;
  };
  return {
    output: measure("output") ?? SUMMARY_TOKENS.output,
    summary: measure("summary") ?? SUMMARY_TOKENS.context,
    keptPrefix: measure("keptPrefix") ?? 0,
    reread: Math.max(measure("reread") ?? 0, RECOVERY[scenario].reread),
    requests: Math.max(measure("requests") ?? 0, RECOVERY[scenario].requests),
    isOwn: samples.length >= ENOUGH_COMPACTIONS,
  };
}

/**
 * Estimates the share of contexts' growth just after the clients' own compactions that was beyond their usual pace.
 * That much is taken for re-reading, which goes with its compaction if a replay drops or moves that.
 */
export function estimateRereadShare(ledger: Ledger): number {
  const recoveries = ledger.flatMap(({ threads, prices }) =>
    threads.map((thread) => recoveriesByThread.getOrInsertComputed(findTimeline(thread, prices), sumRecoveries)),
  );
  const gained = sum(recoveries.map((one) => one.gained));
  return gained > 0 ? Math.max(0, 1 - sum(recoveries.map(({ usual }) => usual)) / gained) : 0;
}

/** What a proposal that adds compactions assumes, in the user's words. */
export function describeOverhead(history: Ledger): string {
  const { output, summary, reread, requests, isOwn } = estimateOverhead(history, "expected");
  return (
    `The agent does the same work. Each added compaction writes ${grouped(Math.round(output))} tokens, leaves a ` +
    `summary of ${grouped(Math.round(summary))}, and causes ${grouped(Math.round(reread))} of re-reading in ` +
    `${Math.round(requests)} more requests (${isOwn ? "from your own compactions" : "assumed"}).`
  );
}

function measureCompactions({ steps, asides }: Thread): Partial<Overhead>[] {
  const samples: Partial<Overhead>[] = [];
  let start = 0;
  for (let index = 1; index < steps.length; index++) {
    const [previous, step] = [steps[index - 1] as Step, steps[index] as Step];
    if (!step.opening) continue;
    if (step.compaction && !step.opening.some(({ part }) => part === REREAD_PART)) {
      const known = new Set(steps.slice(start, index).flatMap((one) => listReads(one).map(({ name }) => name)));
      const rereads = steps
        .slice(index, index + RECOVERY_STEPS)
        .map((one) => sum(listReads(one).map(({ name, tokens }) => (known.delete(name) ? tokens : 0))));
      const request = asides.find(
        ({ purpose, time }) => purpose === "compaction" && time >= previous.time && time <= step.time,
      );
      // One record can be the total of several compactions.
      const requests = request && Math.max(1, Math.round(promptSize(request.tokens) / promptSize(previous.tokens)));
      samples.push({
        output: requests && request.tokens.output / requests,
        summary: sum(step.opening.map(({ cause, tokens }) => (cause === "prefix" ? 0 : tokens))),
        keptPrefix: Math.min(1, step.tokens.cacheRead / (countPrefix(step) || Infinity)),
        reread: sum(rereads),
        requests: rereads.filter(Boolean).length,
      });
    }
    start = index;
  }
  return samples;
}

function sumRecoveries({ rows }: ReplayTimeline): Recoveries {
  const after = { rows: 0, growth: 0 };
  const elsewhere = { rows: 0, growth: 0 };
  let lastRecovering = 0;
  for (const { index, flags, step, growth } of rows.slice(1)) {
    if (flags & OPENS) {
      lastRecovering = step.compaction && step.compaction.trigger !== "manual" ? index + RECOVERY_STEPS : 0;
      continue;
    }
    const tally = index <= lastRecovering ? after : elsewhere;
    tally.rows++;
    tally.growth += growth;
  }
  const usual = elsewhere.rows > 0 ? (after.rows * elsewhere.growth) / elsewhere.rows : after.growth;
  return { gained: after.growth, usual };
}

function listReads({ added }: Step): ContextItem[] {
  return added.filter(({ action, name }) => action === "read" && name);
}

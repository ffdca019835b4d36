/** Turns a replay back into a ledger, for a lever that builds on it or that needs its individual requests. */
import { reviseRequest } from "../../core/cost.ts";
import { type Aside, changeThreads, type Ledger, type Step, type Thread } from "../../core/ledger.ts";
import { type Prices, promptSize } from "../../core/prices.ts";
import type { Assumptions } from "./assumptions.ts";
import type { BilledRequest, StepChange } from "./bill.ts";
import { REREAD_PART } from "./overhead.ts";
import type { Policy, Rules } from "./policy.ts";
import { findTimeline, MISSED, type ReplayRow, SUMMARY_LOGGED } from "./timeline.ts";
import { Walk } from "./walk.ts";

export interface RewrittenThread {
  /** The rewritten thread, which is the same object if nothing changes. */
  thread: Thread;
  /** The logged compactions that no longer happen: the index of the step after each, and whether the log billed its request. */
  undone: { index: number; wasBilled: boolean }[];
}

/** The threads for which the policy has no rules are shared with the ledger. */
export function rewriteLedger(ledger: Ledger, policy: Policy, assumptions: Assumptions): Ledger {
  return changeThreads(ledger, (thread, conversation) => {
    const rules = policy(thread, conversation);
    return rules ? rewriteThread(thread, rules, assumptions, conversation.prices).thread : thread;
  });
}

export function rewriteThread(
  thread: Thread,
  rules: Rules,
  assumptions: Assumptions,
  prices: Prices | undefined,
): RewrittenThread {
  const timeline = findTimeline(thread, prices);
  const { rows, firstBilled } = timeline;
  const steps: Step[] = [];
  const asides: Aside[] = [];
  const undone: RewrittenThread["undone"] = [];
  let changes: StepChange[] = [];
  const walk = new Walk(timeline, rules, assumptions, {
    onChange(change, row) {
      changes.push(change);
      const wasBilled = (row.flags & SUMMARY_LOGGED) !== 0;
      if (change === "uncompacted") undone.push({ index: row.index - firstBilled, wasBilled });
    },
    onRequest(billed) {
      if (billed.kind === "step") {
        steps.push(reviseStep(billed, changes, rows[steps.length + firstBilled] as ReplayRow, rules, prices));
        changes = [];
      } else if (billed.count > 0) asides.push(reviseAside(billed, asides.length, prices));
    },
  });
  walk.run();
  const logged = new Set(thread.asides);
  const isSame =
    steps.every((step, index) => step === thread.steps[index]) &&
    asides.length === thread.asides.length &&
    asides.every((aside) => logged.has(aside));
  return { thread: isSame ? thread : { ...thread, steps, asides }, undone };
}

function reviseStep(
  billed: BilledRequest,
  changes: StepChange[],
  row: ReplayRow,
  rules: Rules,
  prices: Prices | undefined,
): Step {
  const logged = billed.source as Step;
  const { tokens } = billed;
  if (changes.length === 0 && hasSameTokens(billed)) return logged;
  const step = reviseRequest(logged, { tokens, cacheTtl: rules.lifetime ?? logged.cacheTtl }, prices);
  if (changes.includes("kept_warm")) step.missReason = undefined;
  // The reason keeps a later replay from blaming this miss on the pause.
  if (changes.includes("lapsed") && row.flags & MISSED) step.missReason ??= "unknown";
  if (changes.includes("compacted")) {
    const { prefix } = row;
    step.opening = [
      { cause: "prefix", part: "system", characters: 0, tokens: prefix },
      { cause: "compaction", part: REREAD_PART, characters: 0, tokens: promptSize(tokens) - prefix },
    ];
    step.compaction = { trigger: "auto" };
  } else if (changes.includes("uncompacted")) {
    step.opening = step.compaction = undefined;
  }
  return step;
}

function reviseAside(billed: BilledRequest, place: number, prices: Prices | undefined): Aside {
  const { kind, source, time, count, tokens } = billed;
  if (kind === "aside")
    return count === (source.count ?? 1) && hasSameTokens(billed)
      ? source
      : reviseRequest(source, { tokens, count }, prices);
  const { id, model, actor, agent, terms, billedUsd } = source;
  return {
    id: `${id}:${place}:${kind}`,
    time,
    model,
    actor,
    agent,
    tokens,
    count,
    purpose: kind === "ping" ? "ping" : "compaction",
    terms: terms && { ...terms, webSearches: undefined },
    billedUsd: billedUsd === undefined ? undefined : billed.amounts.usd / count,
  };
}

/** Whether a request's tokens are unchanged, allowing for rounding in a split that was worked out again. */
function hasSameTokens({ tokens, source }: BilledRequest): boolean {
  return (["input", "cacheWrite", "cacheWrite1h", "cacheRead"] as const).every(
    (unit) => Math.abs(tokens[unit] - source.tokens[unit]) < 1e-6,
  );
}

/** Plays past conversations through the hook's own decision and cost gate, and bills them as they would have gone. */
import type { Client, HookClient } from "../../core/client.ts";
import { hasHooks, modelId } from "../../core/client.ts";
import { CALL_TOKENS, estimateTokens } from "../../core/cost.ts";
import type { Conversation, Ledger, Step, Thread } from "../../core/ledger.ts";
import { changeThreads } from "../../core/ledger.ts";
import { contextAfter } from "../../core/prices.ts";
import type { SizedReading } from "../../core/reading.ts";
import type { EstimateRange, Scenario } from "../../ledger/capabilities.ts";
import { resizeContext } from "../../ledger/replay/resize.ts";
import { sum } from "../../lib/statistics.ts";
import { findExceededLimit } from "../../lib/stream/measure.ts";
import { EMPTY } from "../../lib/stream/stream.ts";
import { detectFormat } from "../../outline/formats.ts";
import { createSource } from "../../outline/source.ts";
import type { GateConfig } from "./config.ts";
import { assumeHoldEffects } from "./cost.ts";
import type { ReadHistory } from "./cost-gate.ts";
import { weighHold } from "./cost-gate.ts";
import { chooseRemedy, decideByThresholds, isHoldOutcome } from "./decide.ts";
import { compileExemptPaths } from "./exempt.ts";
import { findHoldPrices } from "./history.ts";
import type { GateNote, PastCall, ReadNote } from "./notes.ts";
import { listCalls, shareFile } from "./notes.ts";
import { resolveWorkerModel } from "./worker.ts";

/** The assumed reactions of an agent to a held-back read. None is measured, as no real model has run with the gate. */
export const REACTIONS = {
  extra_requests: { low: 2, expected: 1, high: 1 },
  repeat_percent: { low: 50, expected: 25, high: 10 },
  /** The chance of a repeat for a denied file that the agent went on to edit, where a worker's answer is not enough. */
  repeat_percent_before_edit: { low: 100, expected: 100, high: 50 },
  range_percent: { low: 50, expected: 33, high: 25 },
} satisfies Record<string, EstimateRange>;

const MAIN_CALL = { agentId: undefined, agentType: undefined };

export type PastRead = PastCall<ReadNote>;

/** A read that the hook would have held back. */
export interface Hold {
  read: PastRead;
  /** Whether the main model has a price, and the worker if the remedy needs one. */
  isPriced: boolean;
  editedLater: boolean;
}

export interface GateContext {
  /** The settings to simulate. */
  config: GateConfig;
  clients: Client[];
}

export function simulateGate(ledger: Ledger, { config, clients }: GateContext, scenario: Scenario): Ledger {
  return changeThreads(ledger, (thread, conversation) => {
    const client = clients.filter(hasHooks).find(({ id }) => id === conversation.client);
    const holds = client ? findHolds(thread, conversation, client, config).filter(({ isPriced }) => isPriced) : [];
    return client && holds.length > 0
      ? applyHolds(thread, holds, client, { ...config, prices: conversation.prices }, scenario)
      : thread;
  });
}

/** The hook's verdicts, from what it would have known at each read. */
export function findHolds(
  thread: Thread,
  { cwd, prices }: Conversation,
  client: HookClient,
  settings: GateConfig,
): Hold[] {
  const calls = listCalls(thread);
  const large = calls.filter(
    (call): call is PastRead => call.kind === "read" && Boolean(findExceededLimit(call, settings)),
  );
  if (large.length === 0) return [];
  const config = { ...settings, prices };
  const remedy = chooseRemedy(config);
  const facts = {
    mode: remedy,
    config,
    isExempt: compileExemptPaths(config.exempt_paths, cwd ?? "/"),
    call: MAIN_CALL,
  };
  const holds: Hold[] = [];
  const repeated = new Set<Hold>();

  for (const read of large) {
    const place = calls.indexOf(read);
    const has = (kind: GateNote["kind"], among: PastCall[]): boolean =>
      among.some((call) => call.kind === kind && shareFile(call, read));
    // Where the gate was on, a read that follows its message is the repeat.
    if (has("hold", calls.slice(0, place))) continue;
    if (!isHoldOutcome(decideByThresholds({ ...facts, reading: toReading(read, config), delivery: read }))) continue;
    const earlier = holds.find((hold) => shareFile(hold.read, read));
    if (earlier && read.lines >= earlier.read.lines) repeated.add(earlier);
    if (earlier || (remedy === "outline" && !hasOutline(read.paths[0] ?? ""))) continue;

    const { model, tokens } = thread.steps[read.step] as Step;
    const priced = findHoldPrices(model, client, config);
    const sizes = { tokens: estimateTokens(read.item.characters, model), bytes: read.bytes };
    const context = { contextTokens: contextAfter(tokens), hourCache: tokens.cacheWrite1h > 0 };
    const history: ReadHistory = {
      heldBefore: false,
      edited: has("edit", calls.slice(0, place)),
      held: new Set(holds.flatMap((hold) => hold.read.paths)).size,
      repeated: repeated.size,
      // A hook that is given no transcript knows neither the model nor the context's size.
      stakes: client.hooks.transcript ? (priced ? { ...priced, ...sizes, ...context } : "price") : "model",
    };
    if (config.cost_gate && weighHold(history, config).decision === "pass") continue;
    holds.push({ read, isPriced: Boolean(priced), editedLater: has("edit", calls.slice(place)) });
  }
  return holds;
}

/** Replaces each held-back read with what is assumed to follow, and adds the requests that this takes. */
function applyHolds(thread: Thread, holds: Hold[], client: HookClient, config: GateConfig, scenario: Scenario): Thread {
  const steps = [...thread.steps];
  const asides = [...thread.asides];
  const changes = new Map<number, number>();
  for (const { read, editedLater } of holds) {
    const step = steps[read.step] as Step;
    const stakes = { tokens: read.item.tokens, bytes: read.bytes, waitRequests: client.hooks.waitRequests ?? 0 };
    const { requests, tokens, worker } = assumeHoldEffects(stakes, chooseRemedy(config), {
      ...config,
      cost_extra_requests: REACTIONS.extra_requests[scenario],
      cost_outline_repeat_percent: REACTIONS.repeat_percent[scenario],
      cost_redirect_repeat_percent: REACTIONS[editedLater ? "repeat_percent_before_edit" : "repeat_percent"][scenario],
      cost_range_percent: REACTIONS.range_percent[scenario],
    });
    const standIn = { ...read.item, notes: undefined, tokens: sum(Object.values(tokens)) + requests * CALL_TOKENS };
    steps[read.step] = { ...step, added: step.added.map((item) => (item === read.item ? standIn : item)) };
    changes.set(read.step, (changes.get(read.step) ?? 0) + standIn.tokens - read.item.tokens);

    const { id, time, model, actor, terms } = step;
    const round = {
      input: 0,
      cacheWrite: 0,
      cacheWrite1h: 0,
      cacheRead: contextAfter(step.tokens),
      output: CALL_TOKENS,
    };
    const side = { id, time, purpose: "side" } as const;
    asides.push({ ...side, model, actor, terms: { ...terms, webSearches: 0 }, tokens: round, count: requests });
    if (worker.chance > 0) {
      const workerId = modelId(client, resolveWorkerModel(client, config));
      asides.push({ ...side, model: workerId, actor: "worker", tokens: worker.tokens, count: worker.chance });
    }
  }
  return { ...thread, steps: resizeContext(steps, changes, config.prices), asides };
}

function toReading({ via, paths, lines, bytes, acts, rough, partial }: ReadNote, config: GateConfig): SizedReading {
  return {
    sized: true,
    rule: via === "file" ? "full_file_read" : "shell_full_read",
    sources: paths.map((path) => ({ path, real: path, bytes })),
    stream: EMPTY,
    size: { lines, bytes, moreLines: false, moreBytes: false, lineWidth: bytes / lines, sample: "" },
    gate: findExceededLimit({ lines, bytes }, config),
    acts,
    rough,
    partial,
  };
}

/** Whether a file would get an outline, judged by its name alone, because its text is not kept. */
function hasOutline(path: string): boolean {
  return detectFormat(path, createSource("", 1, Infinity)) !== undefined;
}

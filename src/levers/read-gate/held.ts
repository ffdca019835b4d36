/** What followed each held-back read, and what holding it back is estimated to have saved. */
import { type Static, Type } from "@sinclair/typebox";
import { CALL_TOKENS, estimateTokens, priceRound } from "../../core/cost.ts";
import type { Conversation, Thread } from "../../core/ledger.ts";
import { findLastHolder, listRequests } from "../../core/ledger.ts";
import { promptSize, ratesOfRequest } from "../../core/prices.ts";
import { priceCarries } from "../../ledger/replay/resize.ts";
import { spendOf } from "../../ledger/spend.ts";
import { sum } from "../../lib/statistics.ts";
import type { GateConfig } from "./config.ts";
import type { PastCall } from "./notes.ts";
import { listCalls } from "./notes.ts";

export const SEQUELS = ["ranged_read", "delegation", "repeat", "nothing"] as const;
export type Sequel = (typeof SEQUELS)[number];

/** Amounts in USD. The net saving is the first amount minus the others. */
export const BalanceSchema = Type.Object({
  kept_out: Type.Number(),
  our_messages: Type.Number(),
  later_reads: Type.Number(),
  extra_requests: Type.Number(),
  workers: Type.Number(),
});
export type Balance = Static<typeof BalanceSchema>;

/** A hold as the decision log has it. */
export interface LoggedHold {
  time: number;
  path: string;
  /** What the client would have handed over. */
  deliveredBytes: number;
}

export interface TracedHold {
  path: string;
  time: number;
  followed_by: Sequel[];
  /** Undefined if a model was unpriced. */
  balance: Balance | undefined;
}

/** A hold, with its place in the conversation and the calls that it led to. */
interface Episode {
  logged: LoggedHold;
  hold: PastCall;
  sequels: PastCall[];
}

/** The conversation, thread and config in which reads were held back. */
interface HoldContext {
  conversation: Conversation;
  thread: Thread;
  config: GateConfig;
  /** The requests that the client takes to wait for a worker. */
  waitRequests: number;
}

/** A later read of at least this share of what was held back counts as a repeat. */
const REPEAT_SHARE = 0.9;

export function computeNetSaving({ kept_out, ...costs }: Balance): number {
  return kept_out - sum(Object.values(costs));
}

/** Traces each logged hold in the transcript. A hold that the transcript does not show is left out. */
export function traceHolds(setting: HoldContext, holds: LoggedHold[]): TracedHold[] {
  const carries = priceCarries(setting.thread.steps, setting.conversation.prices);
  const episodes = listEpisodes(setting, holds);
  return episodes.map((episode) => {
    const balance = priceEpisode(episode, episodes, carries, setting);
    const kinds = episode.sequels.map((call) => classifySequel(call, episode.logged));
    return {
      path: episode.logged.path,
      time: episode.logged.time,
      followed_by: kinds.length > 0 ? [...new Set(kinds)] : ["nothing"],
      balance: Number.isNaN(computeNetSaving(balance)) ? undefined : balance,
    };
  });
}

function listEpisodes({ thread, config }: HoldContext, holds: LoggedHold[]): Episode[] {
  const episodes: Episode[] = [];
  const waiting = new Set(holds);
  for (const call of listCalls(thread)) {
    if (call.kind === "hold") {
      const logged = [...waiting].find(({ path }) => call.paths.includes(path));
      if (logged && waiting.delete(logged)) episodes.push({ logged, hold: call, sequels: [] });
      continue;
    }
    const open = episodes.filter(
      ({ hold, sequels, logged }) =>
        call.step > hold.step &&
        call.step <= findLastHolder(thread.steps, hold.step) &&
        !sequels.some((earlier) => classifySequel(earlier, logged) === "repeat"),
    );
    for (const episode of findCausingHolds(call, open, config)) episode.sequels.push(call);
  }
  return episodes;
}

/**
 * Finds the holds that led to a call. Codex encrypts a worker's task, so one that names no file is attributed to the
 * last hold.
 */
function findCausingHolds(call: PastCall, open: Episode[], config: GateConfig): Episode[] {
  const named = call.kind === "edit" ? [] : open.filter(({ logged }) => call.paths.includes(logged.path));
  return named.length === 0 && call.kind === "spawn" && call.agent === config.worker_agent ? open.slice(-1) : named;
}

function classifySequel(call: PastCall, { deliveredBytes }: LoggedHold): Sequel {
  if (call.kind === "spawn") return "delegation";
  return call.kind === "read" && call.bytes >= REPEAT_SHARE * deliveredBytes ? "repeat" : "ranged_read";
}

/** A call or a request that serves several holds is shared among them. */
function priceEpisode(
  { logged, hold, sequels }: Episode,
  all: Episode[],
  carries: number[],
  { conversation, thread: { steps }, config, waitRequests }: HoldContext,
): Balance {
  const carried = (step: number, characters: number): number =>
    estimateTokens(characters, steps[step]?.model ?? "") * (carries[step] ?? 0);
  const share = (serves: (call: PastCall) => boolean): number =>
    1 / all.filter((other) => other.sequels.some(serves)).length;
  const each = (calls: PastCall[], cost: (call: PastCall) => number): number =>
    sum(calls.map((call) => cost(call) * share((other) => other === call)));

  /** What a request costs beyond the text that it adds: the whole context once more, and the call that it writes. */
  const requestCost = (index: number): number => {
    const step = steps[index];
    const rates = step && ratesOfRequest(step, conversation.prices);
    if (!step || !rates) return Number.NaN;
    const cacheRead = step.tokens.cacheRead + step.tokens.cacheWrite > 0 ? rates.cacheRead : rates.input;
    return priceRound({ ...rates, cacheRead }, promptSize(step.tokens)) + CALL_TOKENS * (carries[index] ?? 0);
  };
  const spawns = sequels.filter((call) => call.kind === "spawn");
  const extra = [...new Set(sequels.map(({ step }) => step))].map(
    (index) => requestCost(index) * share(({ step }) => step === index),
  );
  const workerCost = (call: PastCall): number => {
    const started = listRequests(conversation).filter(
      ({ startedBy }) => call.kind === "spawn" && startedBy === call.id,
    );
    const { cost_usd: cost, unpriced_requests: unpriced } = spendOf(started, conversation.prices);
    return started.length > 0 && unpriced === 0 ? (cost ?? 0) : Number.NaN;
  };

  // If no later call is seen to replace the read, the assumed extra requests are still charged.
  const unseen = sequels.length === 0 ? config.cost_extra_requests * requestCost(hold.step) : 0;
  const repeat = sequels.find((call) => classifySequel(call, logged) === "repeat");
  return {
    kept_out: carried(hold.step, repeat?.item.characters ?? logged.deliveredBytes),
    our_messages: carried(hold.step, hold.item.characters),
    later_reads: each(sequels, (call) => carried(call.step, call.item.characters)),
    extra_requests: sum(extra) + unseen + waitRequests * each(spawns, (call) => requestCost(call.step)),
    workers: each(spawns, workerCost),
  };
}

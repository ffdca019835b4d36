/** What followed each held-back read, and what holding it back is estimated to have saved. */
import { basename } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import type { LoggedHold } from "../../analysis/report/logged.ts";
import { promptSize } from "../../core/prices.ts";
import { type Carry, carriesOf, tokensIn } from "../../ledger/carry.ts";
import { type Pricer, spendOf } from "../../ledger/spend.ts";
import { inJson, isAbout, type Step, type Timeline } from "../../ledger/timeline.ts";
import { sum } from "../../lib/statistics.ts";
import type { GateConfig } from "./config.ts";
import { CALL_TOKENS } from "./cost.ts";

export const SEQUELS = ["ranged_read", "delegation", "repeat", "nothing"] as const;
export type Sequel = (typeof SEQUELS)[number];

/** USD. The net saving is the first, less the others. */
export const BalanceSchema = Type.Object({
  kept_out: Type.Number(),
  our_messages: Type.Number(),
  later_reads: Type.Number(),
  extra_requests: Type.Number(),
  workers: Type.Number(),
});
export type Balance = Static<typeof BalanceSchema>;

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
  hold: Step;
  sequels: Step[];
}

/** A read of this share of what was held back is a repeat. */
const REPEAT_SHARE = 0.9;

export function netOf({ kept_out, ...costs }: Balance): number {
  return kept_out - sum(Object.values(costs));
}

/** A logged hold that the transcript does not show is left out. */
export function traceHolds(timeline: Timeline, holds: LoggedHold[], config: GateConfig, pricer: Pricer): TracedHold[] {
  const carries = carriesOf(timeline, pricer);
  const episodes = episodesIn(timeline, holds, carries, config);
  return episodes.map((episode) => {
    const balance = balanceOf(episode, episodes, { timeline, carries, pricer, config });
    const kinds = episode.sequels.map((step) => sequelOf(step, episode.logged));
    return {
      path: episode.logged.path,
      time: episode.logged.time,
      followed_by: kinds.length > 0 ? [...new Set(kinds)] : ["nothing"],
      balance: Number.isNaN(netOf(balance)) ? undefined : balance,
    };
  });
}

function episodesIn({ steps }: Timeline, holds: LoggedHold[], carries: Carry[], config: GateConfig): Episode[] {
  const episodes: Episode[] = [];
  const waiting = new Set(holds);
  for (const step of steps) {
    if (step.kind === "hold") {
      const logged = [...waiting].find(({ path }) => isAbout(step, path));
      if (logged && waiting.delete(logged)) episodes.push({ logged, hold: step, sequels: [] });
      continue;
    }
    const open = episodes.filter(
      ({ hold, sequels, logged }) =>
        step.request > hold.request &&
        step.request <= (carries[hold.request]?.until ?? 0) &&
        !sequels.some((earlier) => sequelOf(earlier, logged) === "repeat"),
    );
    for (const episode of causesOf(step, open, config)) episode.sequels.push(step);
  }
  return episodes;
}

/** Codex encrypts what a worker is told, so a call of the worker that names no file is put down to the last hold. */
function causesOf(step: Step, open: Episode[], config: GateConfig): Episode[] {
  if (step.kind === "read" || step.kind === "search")
    return open.filter(({ logged }) => step.paths.includes(logged.path));
  if (step.kind !== "spawn") return [];
  const named = open.filter(({ logged }) =>
    new RegExp(`(?<![\\w.-])${RegExp.escape(inJson(basename(logged.path)))}(?!\\w)`).test(step.input),
  );
  return named.length === 0 && step.agent === config.worker_agent ? open.slice(-1) : named;
}

function sequelOf(step: Step, { deliveredBytes }: LoggedHold): Sequel {
  if (step.kind === "spawn") return "delegation";
  return step.kind === "read" && step.bytes >= REPEAT_SHARE * deliveredBytes ? "repeat" : "ranged_read";
}

interface Setting {
  timeline: Timeline;
  carries: Carry[];
  pricer: Pricer;
  config: GateConfig;
}

/** A call or a request that serves several holds is shared among them. */
function balanceOf(
  { logged, hold, sequels }: Episode,
  all: Episode[],
  { timeline, carries, pricer, config }: Setting,
): Balance {
  const { requests, conversation } = timeline;
  const carried = (request: number, characters: number): number =>
    tokensIn(characters, requests[request]?.model ?? "") * (carries[request]?.usdPerToken ?? 0);
  const share = (serves: (step: Step) => boolean): number =>
    1 / all.filter((other) => other.sequels.some(serves)).length;
  const each = (steps: Step[], cost: (step: Step) => number): number =>
    sum(steps.map((step) => cost(step) * share((other) => other === step)));

  /** What a request costs beyond the text that it adds: the whole context once more, and the call that it writes. */
  const requestCost = (index: number): number => {
    const request = requests[index];
    const rates = request && pricer(request);
    if (!request || !rates) return Number.NaN;
    const { tokens } = request;
    const reread = promptSize(tokens) * (tokens.cacheRead + tokens.cacheWrite > 0 ? rates.cacheRead : rates.input);
    return reread + CALL_TOKENS * (rates.output + (carries[index]?.usdPerToken ?? 0));
  };
  const spawns = sequels.filter((step) => step.kind === "spawn");
  const waits = conversation.client.hooks?.waitRequests ?? 0;
  const extra = [...new Set(sequels.map(({ request }) => request))].map(
    (index) => requestCost(index) * share(({ request }) => request === index),
  );
  const workerCost = (step: Step): number => {
    const started = conversation.requests.filter(({ startedBy }) => step.kind === "spawn" && startedBy === step.id);
    const { cost_usd: cost, unpriced_requests: unpriced } = spendOf(started, pricer);
    return started.length > 0 && unpriced === 0 ? (cost ?? 0) : Number.NaN;
  };

  // Whatever stood in for the file, it is not assumed to have come free.
  const unseen = sequels.length === 0 ? config.cost_extra_requests * requestCost(hold.request) : 0;
  const repeat = sequels.find((step) => sequelOf(step, logged) === "repeat");
  return {
    kept_out: carried(hold.request, repeat?.characters ?? logged.deliveredBytes),
    our_messages: carried(hold.request, hold.characters),
    later_reads: each(sequels, (step) => carried(step.request, step.characters)),
    extra_requests: sum(extra) + unseen + waits * each(spawns, (step) => requestCost(step.request)),
    workers: each(spawns, workerCost),
  };
}

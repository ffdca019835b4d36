/** The window's part in the plan: where each thread compacts today, where it would, and what that is worth. */
import { CLIENTS } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import { priceCarries, priceConversation, priceRound } from "../../core/cost.ts";
import type { Conversation, Ledger, Step, Thread } from "../../core/ledger.ts";
import { type Prices, promptSize, ratesOfRequest } from "../../core/prices.ts";
import type { Advisor, Observed, Proposal, Realised, Situation } from "../../ledger/advisor.ts";
import type { Outlook } from "../../ledger/capabilities.ts";
import { dollars, grouped } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import type { WindowConfig } from "./config.ts";
import { estimateOverhead, type Overhead } from "./overhead.ts";
import { type Replay, type ReplayRules, replayCompactions } from "./replay.ts";
import { CARRY_OVER_TOKENS, findOverride, isSetByMod, nameWindowKey, readWindow } from "./window.ts";

type Case = Situation<WindowConfig> & { compaction: Compaction };

/** Where a thread compacts with nothing set, and with the present settings. */
interface Points {
  standard: number;
  present: number;
  override: PointOverride | undefined;
  largestPrompt: number;
}

/** A client decides on an estimate, so a logged context can miss the point by this share in either direction. */
const SLACK = 0.05;

const overridesByEnv = new WeakMap<Env, Map<string, PointOverride[]>>();

export async function loadWindowAdvisor(): Promise<Advisor<WindowConfig>> {
  const able = await loadCapabilities(CLIENTS, "compaction");
  const findCase = (situation: Situation<WindowConfig>): Case | undefined => {
    const compaction = able.find(({ id }) => id === situation.client.id)?.compaction;
    return compaction && { ...situation, compaction };
  };
  return {
    stage: "compaction",
    modernise(ledger, situation) {
      const found = findCase(situation);
      return found ? modernise(ledger, found) : ledger;
    },
    propose(history, situation) {
      const found = findCase(situation);
      return found ? propose(history, found) : [];
    },
    simulate(ledger, situation, outlook) {
      const [found, window] = [findCase(situation), readWindow(situation.config, situation.client)];
      return found && window ? applyWindow(ledger, found, window, outlook).ledger : ledger;
    },
    realise(observed, situation) {
      const [found, window] = [findCase(situation), readWindow(situation.config, situation.client)];
      return found && window ? realise(observed, found, window) : undefined;
    },
  };
}

function modernise(ledger: Ledger, situation: Case): Ledger {
  const { config, client, compaction } = situation;
  const byMod = (isSetByMod(config, compaction) && readWindow(config, client)) || Infinity;
  return replayLedger(ledger, situation, "expected", ({ present, override, largestPrompt }) => {
    const point = override ? present : Math.min(present, byMod - compaction.reserve);
    if (largestPrompt <= point * (1 + SLACK)) return undefined;
    return { point, carryOver: 0, isDueToOldPoint: (tokens) => tokens > point };
  }).ledger;
}

/** A window in the config is the user's own wish, and so the only one to try. */
function propose(history: Ledger, situation: Case): Proposal<WindowConfig>[] {
  const { client, config, compaction, env } = situation;
  const wished = readWindow(config, client);
  const override = findOverride(compaction.listOverrides(undefined, env));
  const { output, summary, reread, requests, isOwn } = estimateOverhead(history, "expected");
  const assumption =
    `The agent does the same work. Each added compaction writes ${grouped(Math.round(output))} tokens, leaves a ` +
    `summary of ${grouped(Math.round(summary))}, and causes ${grouped(Math.round(reread))} of re-reading in ` +
    `${Math.round(requests)} more requests (${isOwn ? "from your own compactions" : "assumed"}).`;
  const caveat = client.load.recall
    ? "A summary loses detail. Your instructions, the files changed and the last failing command are carried over."
    : "A summary loses detail, and this client lets nothing be carried over it.";

  return (wished ? [wished] : compaction.recommended).flatMap((window): Proposal<WindowConfig>[] => {
    const { shortened, thrashes } = applyWindow(history, situation, window, "expected", { ignoresOverrides: true });
    const manualStep = compaction.describeManualStep?.(window, shortened);
    if (!wished && shortened.length === 0) return [];
    if (!compaction.locateSetting && !manualStep) return [];
    const isInTheWay = override && !(wished && override.isUserWindow);
    const refills = thrashes ? "your contexts would refill at once, which can abort a run" : undefined;
    const obstacle = isInTheWay ? `${override.source} decides when it compacts` : refills;
    const isReplaceable = override?.isUserWindow && !thrashes && !isSetByMod(config, compaction);
    const change = `Compact at ${grouped(window - compaction.reserve)} tokens`;
    const values: Partial<WindowConfig> = {};
    values[nameWindowKey(client)] = window;
    return [{ values, change, caveat, assumption, manualStep, obstacle, isReplaceable }];
  });
}

function applyWindow(
  ledger: Ledger,
  situation: Case,
  window: number,
  outlook: Outlook,
  { ignoresOverrides = false } = {},
): { ledger: Ledger; shortened: Conversation[]; thrashes: boolean } {
  const wanted = window - situation.compaction.reserve;
  const carryOver = situation.client.load.recall ? CARRY_OVER_TOKENS : 0;
  const shortened = new Set<Conversation>();
  const replayed = replayLedger(ledger, situation, outlook, (points, thread, conversation) => {
    const { present, override, largestPrompt } = points;
    if (override?.isUserWindow && override.point === wanted) return undefined;
    const isOverridden = override && !override.isUserWindow && !(ignoresOverrides && !override.model);
    if (!isOverridden && wanted < present && largestPrompt > wanted) {
      shortened.add(conversation);
      const isDueToOldPoint = (tokens: number, isAutomatic: boolean): boolean =>
        tokens > (isAutomatic ? wanted : present * (1 - SLACK));
      return { point: wanted, carryOver, isDueToOldPoint };
    }
    const carries = carryOver > 0 && thread.actor === "parent" && thread.steps.some((step) => step.compaction);
    return carries ? { point: Infinity, carryOver, isDueToOldPoint: () => false } : undefined;
  });
  return { ledger: replayed.ledger, shortened: [...shortened], thrashes: replayed.replays.some((one) => one.thrashes) };
}

/** Replays what happened without the compactions at the window, and with those that the default would have brought. */
function realise({ after }: Observed, situation: Case, window: number): Realised | undefined {
  const point = window - situation.compaction.reserve;
  const { ledger, replays, overhead } = replayLedger(after, situation, "expected", ({ standard, override }, thread) => {
    const isOurs = point < standard && (!override || override.isUserWindow);
    const isDueToOldPoint = (tokens: number): boolean =>
      tokens > point * (1 - SLACK) && tokens < standard * (1 - SLACK);
    return isOurs && thread.steps.some((step) => step.compaction)
      ? { point: standard, carryOver: 0, isDueToOldPoint }
      : undefined;
  });
  const compactions = sum(replays.map(({ undone }) => undone.length));
  if (compactions === 0) return undefined;
  const hidden = sum(replays.map((replay) => priceHiddenCosts(replay, overhead, replay.prices)));
  const [actual, without] = [sum(after.map(priceConversation)), sum(ledger.map(priceConversation))];
  return {
    usd: without - actual - hidden,
    evidence:
      `${plural(compactions, "compaction")} near ${grouped(point)} tokens, priced against the longer contexts, ` +
      `less ${dollars(hidden)} for re-reading and requests that logs do not set apart`,
  };
}

/**
 * What a replay without compactions still holds, although only they caused it: the re-reading and its requests. A
 * request for a summary that the log left out is charged too.
 */
function priceHiddenCosts({ thread, undone }: Replay, overhead: Overhead, prices: Prices | undefined): number {
  const carries = priceCarries(thread.steps, prices);
  const costs = undone.map(({ index, wasBilled }) => {
    const step = thread.steps[index] as Step;
    const [rates, size] = [ratesOfRequest(step, prices), promptSize(step.tokens)];
    if (!rates) return 0;
    const summary = wasBilled ? 0 : priceRound(rates, size, overhead.output);
    return summary + overhead.requests * priceRound(rates, size) + overhead.reread * (carries[index] || 0);
  });
  return sum(costs);
}

/** Replays the threads for which `chooseRules` gives rules, and shares the rest. */
function replayLedger(
  ledger: Ledger,
  situation: Case,
  outlook: Outlook,
  chooseRules: (
    points: Points,
    thread: Thread,
    conversation: Conversation,
  ) => Pick<ReplayRules, "point" | "carryOver" | "isDueToOldPoint"> | undefined,
): { ledger: Ledger; replays: (Replay & Pick<Conversation, "prices">)[]; overhead: Overhead } {
  const overhead = estimateOverhead(ledger, outlook);
  const { summarisesCold = false } = situation.compaction;
  const replays: (Replay & Pick<Conversation, "prices">)[] = [];
  const replayed = ledger.map((conversation) => {
    const { prices } = conversation;
    const before = replays.length;
    const threads = conversation.threads.map((thread) => {
      const points = findPoints(thread, conversation, situation);
      const rules = points && chooseRules(points, thread, conversation);
      if (!rules) return thread;
      const replay = replayCompactions(thread, { ...rules, overhead, summarisesCold, prices });
      replays.push({ ...replay, prices });
      return replay.thread;
    });
    return replays.length > before ? { ...conversation, threads } : conversation;
  });
  return { ledger: replays.length > 0 ? replayed : ledger, replays, overhead };
}

/** Undefined for a thread that is too small for any window to reach. */
function findPoints(
  { steps }: Thread,
  conversation: Conversation,
  { client, compaction, env }: Case,
): Points | undefined {
  let [largestPrompt, model] = [0, ""];
  for (const step of steps) {
    if (promptSize(step.tokens) > largestPrompt) [largestPrompt, model] = [promptSize(step.tokens), step.model];
  }
  if (largestPrompt < (compaction.minimum - compaction.reserve) / 2) return undefined;
  const overrides = overridesByEnv
    .getOrInsertComputed(env, () => new Map())
    .getOrInsertComputed(`${client.id} ${conversation.cwd}`, () => compaction.listOverrides(conversation.cwd, env));
  const override = findOverride(overrides, model);
  const standard = compaction.findDefaultPoint(model, largestPrompt, conversation);
  return { standard, present: override?.point ?? standard, override, largestPrompt };
}

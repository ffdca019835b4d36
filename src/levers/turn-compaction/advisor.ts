/** The advisor for compaction between turns. */
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { TurnSetting } from "../../core/compaction.ts";
import type { Ledger } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import { describeOverhead } from "../../ledger/replay/overhead.ts";
import { findTimeline } from "../../ledger/replay/timeline.ts";
import { grouped } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import type { TurnConfig, TurnValues } from "./config.ts";
import { isOnFor, listModValues, listSettingValues } from "./policy.ts";
import { estimateTurnSaving } from "./realised-saving.ts";
import { decideTurns, findTurnPolicy, type TurnCompactionInput } from "./replay.ts";
import { describeModValues } from "./status.ts";

interface ModelContext {
  model: string;
  fullTokens: number;
  /** This model, and those with a smaller context, together took under `RARE_SHARE` of the steps. */
  isRare: boolean;
}

const RARE_SHARE = 0.1;
const CAVEAT = "A summary loses detail. Your latest messages are carried over whole, with the files changed.";
const SETTING_CAVEAT = "The client also does this when a subagent or a one-shot run ends, which is counted as waste.";
const MOD_ASSUMPTION = "The client stays open in a pause, and a turn that ended in a question is left alone.";

export async function loadTurnAdvisor(clients: Client[]): Promise<Advisor<TurnConfig>> {
  const able = await loadCapabilities(clients, "compaction", "recall");
  const findCase = (input: AdvisorInput<TurnConfig>): TurnCompactionInput | undefined => {
    const client = able.find(({ id }) => id === input.client.id);
    const canAct = client?.load.mod || client?.compaction.turnSetting;
    return client && canAct ? { ...input, compaction: client.compaction } : undefined;
  };
  return {
    stage: "compaction",
    decide(input, proposal) {
      const found = findCase(input);
      return found ? decideTurns(found, Boolean(proposal?.obstacle)) : () => undefined;
    },
    propose(history, input) {
      const found = findCase(input);
      return found ? propose(history, found) : [];
    },
    estimateSaving(observed, input) {
      const found = findCase(input);
      return found && estimateTurnSaving(observed, found);
    },
  };
}

/** If the config already has values, only those are proposed. */
function propose(history: Ledger, input: TurnCompactionInput): Proposal<TurnConfig>[] {
  const { client, config, compaction, env } = input;
  const contexts = compaction.turnSetting && listContexts(history, compaction.turnSetting);
  const usual = contexts?.find(({ isRare }) => !isRare);
  const recommended = contexts ? (usual ? listSettingValues(usual.fullTokens) : []) : listModValues();
  const candidates = isOnFor(config, client)
    ? [readWish(input)]
    : recommended.filter((values) => wouldAct(history, { ...input, config: { ...config, ...values } }));
  const assumption = describeOverhead(history);
  const inEffect = compaction.turnSetting?.readInEffect(undefined, env);
  const choice = inEffect?.isMachineDefault ? { obstacle: `${inEffect.source} decides that`, isReplaceable: true } : {};
  return candidates.map((values) =>
    contexts
      ? { values, assumption, ...choice, ...describeSetting(values.turn_compaction_percent_codex ?? 0, contexts) }
      : {
          values,
          change: `Compact ${describeModValues(values)}`,
          caveat: CAVEAT,
          assumption: `${assumption} ${MOD_ASSUMPTION}`,
        },
  );
}

function describeSetting(percent: number, contexts: ModelContext[]): { change: string; caveat: string } {
  const measure = ({ fullTokens }: ModelContext): string =>
    `${grouped(Math.round((fullTokens * percent) / 100_000) * 1000)} tokens`;
  const usual = contexts.find(({ isRare }) => !isRare);
  const smaller = contexts
    .filter(({ fullTokens }) => usual && fullTokens < usual.fullTokens)
    .map((one) => `On ${one.model}, which you seldom use, that is ${measure(one)}.`);
  return {
    change: `Compact when a turn ends with ${percent}% of the context filled${usual ? ` (${measure(usual)})` : ""}`,
    caveat: [CAVEAT, SETTING_CAVEAT, ...smaller].join(" "),
  };
}

function readWish({ config, compaction }: TurnCompactionInput): TurnValues {
  const keys = compaction.turnSetting
    ? (["turn_compaction_percent_codex"] as const)
    : (["turn_compaction_claude", "turn_compaction_idle_claude"] as const);
  return Object.fromEntries(keys.flatMap((key) => (config[key] ? [[key, config[key]]] : [])));
}

/**
 * What 100% stands for on each model, smallest first. One percentage serves them all, so the first of those that are in
 * regular use decides it.
 */
function listContexts(history: Ledger, setting: TurnSetting): ModelContext[] {
  const byModel = new Map<string, { model: string; fullTokens: number; steps: number }>();
  for (const { threads, prices, setup } of history) {
    for (const thread of threads.filter(({ steps }) => steps.length > 0)) {
      const { largestModel: model } = findTimeline(thread, prices);
      const fullTokens = setting.findFullTokens(model, setup.contextWindow);
      byModel.getOrInsert(`${model} ${fullTokens}`, { model, fullTokens, steps: 0 }).steps += thread.steps.length;
    }
  }
  const contexts = [...byModel.values()].sort((a, b) => a.fullTokens - b.fullTokens);
  const allSteps = sum(contexts.map(({ steps }) => steps));
  let stepsSoFar = 0;
  return contexts.map(({ model, fullTokens, steps }) => {
    stepsSoFar += steps;
    return { model, fullTokens, isRare: stepsSoFar < RARE_SHARE * allSteps };
  });
}

/** Whether some thread grew to every size that the values name. Otherwise they add nothing to other values. */
function wouldAct(history: Ledger, input: TurnCompactionInput): boolean {
  return history.some((conversation) =>
    conversation.threads.some((thread) => {
      const policy = findTurnPolicy(input, thread, conversation);
      const sizes = policy ? [policy.turnTokens, policy.idleTokens].filter(Number.isFinite) : [Infinity];
      return findTimeline(thread, conversation.prices).largestPrompt >= Math.max(...sizes);
    }),
  );
}

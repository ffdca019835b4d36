/** The rules of compaction between turns, for a replay. */
import { CARRY_OVER_TOKENS } from "../../carry-over/compose.ts";
import type { Compaction } from "../../core/compaction.ts";
import type { Conversation, Thread } from "../../core/ledger.ts";
import type { AdvisorInput } from "../../ledger/advisor.ts";
import { isAttended, type PlanAction, type Policy } from "../../ledger/replay/policy.ts";
import { findTimeline } from "../../ledger/replay/timeline.ts";
import type { TurnConfig } from "./config.ts";
import { planCompaction, type TurnPolicy } from "./decide.ts";
import { isOnFor, readModPolicy, readSettingPolicy } from "./policy.ts";

export type TurnCompactionInput = AdvisorInput<TurnConfig> & { compaction: Compaction };

/** Makes the policy. `ignoresOptOut` prices a proposal as if the user had not opted out, which is then its obstacle. */
export function decideTurns(input: TurnCompactionInput, ignoresOptOut = false): Policy {
  const { client, config, compaction, env } = input;
  if (!isOnFor(config, client)) return () => undefined;
  const optOuts = new Map<string | undefined, boolean>();
  const isOptedOut = (cwd: string | undefined): boolean =>
    !ignoresOptOut && optOuts.getOrInsertComputed(cwd, () => compaction.findOptOut?.(cwd, env) !== undefined);
  return (thread, conversation) => {
    const carryOver = thread.actor === "parent" ? CARRY_OVER_TOKENS : undefined;
    const policy = findTurnPolicy(input, thread, conversation);
    const { largestPrompt } = findTimeline(thread, conversation.prices);
    // Most threads stay too small to need the decision. One that has compacted can grow larger in a replay.
    const reach = thread.steps.some(({ compaction: logged }) => logged) ? Infinity : largestPrompt;
    const mayAct = policy && reach >= Math.min(policy.turnTokens, policy.idleTokens);
    return { carryOver, planCompaction: mayAct && !isOptedOut(conversation.cwd) ? askInPause(policy) : undefined };
  };
}

/** A client's setting reaches every thread. The mod reaches only a main thread in the client's own terminal. */
export function findTurnPolicy(
  { config, compaction: { turnSetting } }: TurnCompactionInput,
  thread: Thread,
  conversation: Conversation,
): TurnPolicy | undefined {
  const { setup, prices } = conversation;
  if (!turnSetting) return isAttended(thread, conversation) && !setup.inApp ? readModPolicy(config) : undefined;
  const { largestModel } = findTimeline(thread, prices);
  return readSettingPolicy(config, turnSetting.findFullTokens(largestModel, setup.contextWindow));
}

function askInPause(policy: TurnPolicy): PlanAction {
  return ({ contextTokens, compactedTokens, now, since, expiresAt, isQuestionOpen, isSwitched }) =>
    !policy.isByClient && (isQuestionOpen || isSwitched)
      ? undefined
      : planCompaction(policy, contextTokens, compactedTokens, now === since, now, expiresAt);
}

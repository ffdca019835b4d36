/** What compacting between turns has saved or lost, against letting each context grow to its window. */
import { priceRound } from "../../core/cost.ts";
import { type Conversation, findStartTime, type Step, type Thread } from "../../core/ledger.ts";
import { contextAfter, costOfRequest, ratesOfRequest } from "../../core/prices.ts";
import type { Observed, Realised } from "../../ledger/advisor.ts";
import { waitsForTool } from "../../ledger/replay/cache.ts";
import { type Policy, SLACK } from "../../ledger/replay/policy.ts";
import { findTimeline } from "../../ledger/replay/timeline.ts";
import { undoCompactions } from "../../ledger/replay/undo.ts";
import { dollars } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { asCount } from "../../lib/values.ts";
import { findTurnPolicy, type TurnCompactionInput } from "./replay.ts";

/** Whether the lever compacted after a step, and before `until`. */
type IsOurs = (step: Step, until: number) => boolean;

/** The decision log has whole seconds. */
const ROUNDING_MILLISECONDS = 1000;

export function estimateTurnSaving(observed: Observed, input: TurnCompactionInput): Realised | undefined {
  const { after, standing = [] } = observed;
  const recognise = createRecogniser(observed, input);
  const policy: Policy = (thread, conversation) => {
    const isOurs = recognise(thread, conversation);
    if (!isOurs || !thread.steps.some(({ compaction }) => compaction)) return undefined;
    const { largestModel, largestPrompt } = findTimeline(thread, conversation.prices);
    const window = standing.map((one) => one(thread, conversation)).find((rules) => rules?.point !== undefined);
    const point =
      window?.point ?? input.compaction.findDefaultPoint(largestModel, largestPrompt, conversation, input.env);
    return { point, clientPoint: point, isUndone: (step, _, previous) => isOurs(previous, findStartTime(step)) };
  };
  const { without, savings, compactions, hiddenUsd, overhead } = undoCompactions(after, policy);
  const wasted = after.map((conversation) =>
    conversation.threads.flatMap((thread) => priceWaste(thread, conversation, recognise, overhead.output) ?? []),
  );
  const [wastedCount, wastedUsd] = [wasted.flat().length, sum(wasted.flat())];
  if (compactions + wastedCount === 0) return undefined;
  const facts = [
    compactions > 0 &&
      `${plural(compactions, "compaction")} between turns, priced against growing to the window, ` +
        `less an assumed ${dollars(hiddenUsd)} for re-reading and requests that logs do not set apart`,
    wastedCount > 0 && `${plural(wastedCount, "compaction")} that no request followed cost ${dollars(wastedUsd)}`,
  ];
  return {
    usd: sum(savings) - hiddenUsd - wastedUsd,
    bestUsd: sum(undoCompactions(after, policy, true).savings) - wastedUsd,
    conversations: savings.filter((usd, index) => usd !== 0 || wasted[index]?.length).length,
    evidence: facts.filter(Boolean).join("; "),
    without,
  };
}

/**
 * Returns a test for our compactions. The mod's are in the decision log. A setting's are those at a turn's end that
 * only our value explains.
 */
function createRecogniser(
  { log, written, formerValues }: Observed,
  input: TurnCompactionInput,
): (thread: Thread, conversation: Conversation) => IsOurs | undefined {
  const lines = log.lines.filter(({ outcome }) => outcome === "compacted");
  const byConversation = Map.groupBy(lines, ({ details }) => details.conversation);
  const former = asCount(formerValues?.turn_compaction_percent_codex ?? written?.[0]?.former);
  const formerInput = { ...input, config: { ...input.config, turn_compaction_percent_codex: former } };
  return (thread, conversation) => {
    if (!input.compaction.turnSetting) {
      const own = thread.actor === "parent" ? byConversation.get(conversation.id) : undefined;
      return (
        own && ((step, until) => own.some(({ time }) => time + ROUNDING_MILLISECONDS > step.time && time <= until))
      );
    }
    const [from = Infinity, to = Infinity] = [input, formerInput].map(
      (one) => findTurnPolicy(one, thread, conversation)?.turnTokens,
    );
    return (step, until) => {
      const size = contextAfter(step.tokens);
      const isLogged = until < Infinity || listLaterSummaries(thread, step).length > 0;
      return isLogged && !waitsForTool(step) && size >= from * (1 - SLACK) && size < to;
    };
  };
}

/**
 * Prices our compaction after a thread's last step, which saved nothing. If the log has no request for it, that is
 * estimated.
 */
function priceWaste(
  thread: Thread,
  conversation: Conversation,
  recognise: ReturnType<typeof createRecogniser>,
  outputTokens: number,
): number | undefined {
  const last = thread.steps.at(-1);
  if (!last || !recognise(thread, conversation)?.(last, Infinity)) return undefined;
  const logged = listLaterSummaries(thread, last).filter(({ isRemainder }) => !isRemainder);
  if (logged.length > 0) return sum(logged.map((request) => costOfRequest(request, conversation.prices) ?? 0));
  const rates = ratesOfRequest(last, conversation.prices);
  return rates && priceRound(rates, contextAfter(last.tokens), outputTokens);
}

function listLaterSummaries({ asides }: Thread, step: Step): Thread["asides"] {
  return asides.filter(({ purpose, time }) => purpose === "compaction" && time >= step.time);
}

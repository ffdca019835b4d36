/** What the window has saved or lost, against the point at which this user's conversations compacted before. */
import type { Ledger, Thread } from "../../core/ledger.ts";
import { contextAfter, plainId, promptSize } from "../../core/prices.ts";
import type { Observed, Realised } from "../../ledger/advisor.ts";
import { type Policy, type Rules, SLACK } from "../../ledger/replay/policy.ts";
import { undoCompactions } from "../../ledger/replay/undo.ts";
import { dollars, grouped } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { asCount } from "../../lib/values.ts";
import { findPoints, type WindowInput } from "./points.ts";
import { findSummaryRules } from "./summary.ts";
import { nameWindowKey } from "./window.ts";

/**
 * Replays the threads that kept to the window as they would have gone with the former point. The re-reading after a
 * compaction is only assumed, so the saving uses the unfavourable assumption, and the best case the favourable one.
 */
export function estimateWindowSaving(observed: Observed, input: WindowInput, window: number): Realised | undefined {
  const { before = [], after, formerValues, written = [] } = observed;
  const { client, compaction, env } = input;
  const [[setting], { perModel }] = [written, compaction];
  const point = window - compaction.reserve;
  const formerWindow = asCount(formerValues?.[nameWindowKey(client)] ?? (perModel ? undefined : setting?.former));
  const modelsAsBefore = listModelsHeldTo(before, point);
  const longerThreads = new Set<Thread>();

  const formerPolicy: Policy = (thread, conversation) => {
    const points = findPoints(thread, conversation, input);
    if (!points?.isCovered) return undefined;
    const { name, standard, present, override, largestPrompt } = points;
    const isOurSetting = setting && override?.isUserWindow && override.point === point;
    if ((!isOurSetting && points.listObstacles(point).length > 0) || outgrows(thread, point)) return undefined;
    // A choice that the window overrules is still in the user's settings.
    const overruled = override && !isOurSetting ? present : undefined;
    const [replaced] = written.flatMap(
      ({ path, former }) => (name && perModel?.readPoint(name, path, former, env)) || [],
    );
    const chosen = replaced ?? (formerWindow ? formerWindow - compaction.reserve : overruled);
    if (!chosen && thread.steps.some(({ model }) => modelsAsBefore.has(plainId(model)))) return undefined;
    const former = Math.min(chosen ?? standard, standard);
    const rules: Rules = { point: former, clientPoint: former, ...findSummaryRules(compaction, thread) };
    if (former < Math.min(point, standard) && largestPrompt > former * (1 + SLACK)) {
      longerThreads.add(thread);
      return rules;
    }
    const isUndone: Rules["isUndone"] = ({ compaction: logged }, tokens) =>
      logged?.trigger !== "manual" && tokens > point * (1 - SLACK) && tokens < former * (1 - SLACK);
    return point < former && thread.steps.some((step) => step.compaction) ? { ...rules, isUndone } : undefined;
  };

  const { savings, compactions, hiddenUsd: hidden } = undoCompactions(after, formerPolicy);
  const longer = longerThreads.size;
  if (compactions + longer === 0) return undefined;
  const facts = [
    longer > 0 && `${plural(longer, "context")} grew past your former window, priced against compacting there`,
    compactions > 0 &&
      `${plural(compactions, "compaction")} near ${grouped(point)} tokens, priced against your former window, ` +
        `less an assumed ${dollars(hidden)} for re-reading and requests that logs do not set apart`,
  ];
  return {
    usd: sum(savings) - hidden,
    bestUsd: sum(longer > 0 ? undoCompactions(after, formerPolicy, true).savings : savings),
    conversations: savings.filter((usd) => usd !== 0).length,
    evidence: facts.filter(Boolean).join("; "),
  };
}

/** Whether a thread went on past a point without compacting, which shows that it had no window there. */
function outgrows({ steps }: Thread, point: number): boolean {
  return steps.some((step, index) => {
    const next = steps[index + 1];
    return next && !next.opening && promptSize(step.tokens) > point * (1 + SLACK);
  });
}

/**
 * Lists the models whose threads already compacted by this point, because of a flag or a variable that no file shows.
 */
function listModelsHeldTo(ledger: Ledger, point: number): Set<string> {
  const [held, free] = [new Set<string>(), new Set<string>()];
  for (const { steps } of ledger.flatMap(({ threads }) => threads)) {
    for (const [index, { model, tokens }] of steps.entries()) {
      const compaction = steps[index + 1]?.compaction;
      const isNear = compaction && compaction.trigger !== "manual" && contextAfter(tokens) > point * (1 - SLACK);
      if (promptSize(tokens) > point * (1 + SLACK)) free.add(plainId(model));
      else if (isNear || compaction?.trigger === "auto") held.add(plainId(model));
    }
  }
  return held.difference(free);
}

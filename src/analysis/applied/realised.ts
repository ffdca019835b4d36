/** What each applied lever has saved in one batch of conversations. */
import { CLIENTS } from "../../clients/table.ts";
import { priceConversation } from "../../core/cost.ts";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { AppliedState } from "../../install/applied-state.ts";
import type { Advisor, Observed, Realised } from "../../ledger/advisor.ts";
import type { Config } from "../../levers/table.ts";
import { attempt } from "../../lib/errors.ts";
import { sum } from "../../lib/statistics.ts";
import type { DecisionLog } from "../../store/log-reader.ts";

export interface AppliedCase {
  state: AppliedState;
  /** Whether a conversation began after the lever was applied. An earlier one keeps its tools and much of its cache. */
  isTreated(conversation: Conversation): boolean;
  loadBefore(): Ledger;
}

export interface RealisedTally {
  /**
   * The number of conversations that the lever covers. `billUsd` is the cost of all that began since, on every client.
   */
  conversations: number;
  billUsd: number;
  realised: Required<Omit<Realised, "without">> | undefined;
}

/**
 * Works out each lever's saving by undoing the levers one at a time, in the order given, so that the savings add up.
 */
export function tallyBatch(
  batch: Ledger,
  cases: AppliedCase[],
  advisors: Record<string, Advisor<Config>>,
  decisions: DecisionLog,
): RealisedTally[] {
  // Each conversation as it would have gone without the levers that have been undone so far.
  const undone = new Map<string, Conversation>();
  return cases.map(({ state, isTreated, loadBefore }) => {
    const treated = batch.filter(isTreated);
    const after = treated.filter(state.covers).map((one) => undone.get(one.id) ?? one);
    const tally = { conversations: after.length, billUsd: sum(treated.map(priceConversation)), realised: undefined };
    const client = CLIENTS.find(({ id }) => id === state.client);
    if (!client || after.length === 0 || changesNothing(state)) return tally;

    const ids = new Set<unknown>(after.map(({ id }) => id));
    const log = { ...decisions, lines: decisions.lines.filter(({ details }) => ids.has(details.conversation)) };
    const config = { ...state.config, ...state.values };
    const input = { client, version: after.at(-1)?.setup.version, config, env: state.env };
    const standing = Object.values(advisors).flatMap(({ decide }) => decide?.(input) ?? []);
    const observed = { before: loadBefore(), after, log, standing, ...recallFormerState(state) };
    const realised = advisors[state.lever]?.estimateSaving?.(observed, input);
    if (!realised) return tally;
    const { usd, bestUsd = usd, evidence, without = after } = realised;
    const conversations = realised.conversations ?? without.filter((one, index) => one !== after[index]).length;
    for (const conversation of without) undone.set(conversation.id, conversation);
    return { ...tally, realised: { usd, bestUsd, conversations, evidence } };
  });
}

/** Whether the user already had every one of the lever's settings. */
function changesNothing({ settings }: AppliedState): boolean {
  return (
    settings.length > 0 && settings.every((one) => Bun.deepEquals(one.wasSet ? one.former : one.current, one.value))
  );
}

function recallFormerState({ former, settings, isLost }: AppliedState): Omit<Observed, "before" | "after" | "log"> {
  // The source of a list lacks the indentation of its first line.
  const values = Object.entries(former)
    .map(([key, source]) => [key, attempt(() => Bun.YAML.parse(source.replace(/^[ \t]+/gm, "")))])
    .filter(([, value]) => value !== undefined && value !== null);
  return {
    formerValues: Object.fromEntries(values),
    written: settings.filter(({ wasSet }) => wasSet),
    isLost,
  };
}

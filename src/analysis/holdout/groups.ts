/** What is known of each conversation in a comparison. It is all numbers, so it can be exported, and exports add up. */
import { type Static, Type } from "@sinclair/typebox";
import type { Group } from "../../core/config.ts";
import { type Conversation, type Ledger, listRequests } from "../../core/ledger.ts";
import type { OwnSpendRow } from "../../ledger/capabilities.ts";
import { spendOf } from "../../ledger/spend.ts";
import { cutLedger } from "../../ledger/threads.ts";
import { sum } from "../../lib/statistics.ts";
import type { DecisionLine, DecisionLog } from "../../store/log-reader.ts";

const Count = Type.Integer({ minimum: 0 });
const Costs = Type.Array(Type.Number({ minimum: 0 }));
export const WorkSchema = Type.Object({
  prompts: Count,
  edits: Count,
  interruptions: Count,
  failed_calls: Count,
  rereads: Count,
});
/** A cohort is one person's conversations with one client in one project. Its number is only an anonymous id. */
const Facts = Type.Array(Type.Object({ cohort: Count, work: Type.Optional(WorkSchema) }));

export const GROUP_KEYS = Type.Object({
  /** Each conversation's cost in USD. */
  groups: Type.Object({ gated: Costs, holdout: Costs }),
  /** More about the same conversations, in the same order. Exports of 0.2.0 have only the costs. */
  group_facts: Type.Optional(Type.Object({ gated: Facts, holdout: Facts })),
});

export type Groups = Static<typeof GROUP_KEYS>;
export type WorkDone = Static<typeof WorkSchema>;

/** A conversation in the comparison. */
export interface ComparedConversation {
  group: Group;
  usd: number;
  cohort: number;
  work?: WorkDone;
}

export const GROUPS: Group[] = ["gated", "holdout"];

/**
 * Lists the conversations to compare: those that stayed in one group throughout, and whose requests all have a price.
 */
export function gatherMembers(ledger: Ledger, log: DecisionLog, ownSpend: OwnSpendRow[]): ComparedConversation[] {
  const sides = collectSideLines(log);
  const ownRows = Map.groupBy(ownSpend, ({ conversation }) => conversation);
  const numberCohort = createNumberer();
  return ledger.flatMap((whole) => {
    const lines = sides.get(whole.id) ?? [];
    const [group, other] = new Set(lines.map(({ details }) => details.group));
    if ((group !== "gated" && group !== "holdout") || other) return [];
    // What a resumed conversation cost before it was assigned to a group is left out of the comparison.
    const [conversation] = cutLedger([whole], { since: lines[0]?.outcome === "assigned" ? lines[0].time : undefined });
    if (!conversation?.threads.length) return [];
    const spends = [spendOf(listRequests(conversation), whole.prices), ...(ownRows.get(whole.id) ?? [])];
    if (spends.some(({ cost_usd: cost, unpriced_requests: unpriced }) => cost === null || unpriced > 0)) return [];
    const usd = sum(spends.map(({ cost_usd: cost }) => cost ?? 0));
    return { group, usd, cohort: numberCohort(nameCohort(whole)), work: countWork(conversation) };
  });
}

/** The ids of the conversations that the log shows in the holdout. */
export function listHeldOut(log: DecisionLog): Set<string | undefined> {
  return new Set(log.lines.flatMap(({ details }) => (details.group === "holdout" ? [details.conversation] : [])));
}

export function nameCohort({ client, repository, folder, cwd }: Conversation): string {
  return `${client} ${repository ?? folder ?? cwd}`;
}

/** A re-read is a call of a read tool on a file that its thread has read before, whichever lines it asks for. */
export function countWork({ threads }: Conversation): WorkDone {
  const work = { prompts: 0, edits: 0, interruptions: 0, failed_calls: 0, rereads: 0 };
  for (const { actor, steps } of threads) {
    const read = new Set<string>();
    if (actor === "parent") work.interruptions += steps.filter(({ interrupted }) => interrupted).length;
    for (const { cause, part, name, action, failed } of steps.flatMap(({ opening = [], added }) => [
      ...opening,
      ...added,
    ])) {
      if (cause === "prompts" && actor === "parent" && (part === "prompt" || part === "command")) work.prompts++;
      if (cause !== "tool_results") continue;
      if (failed) work.failed_calls++;
      else if (action === "edit") work.edits++;
      else if (name && action === "read") {
        if (read.has(name)) work.rereads++;
        read.add(name);
      }
    }
  }
  return work;
}

export function packGroups(members: ComparedConversation[]): Required<Groups> {
  const { gated = [], holdout = [] } = Object.groupBy(members, ({ group }) => group);
  const listFacts = (own: ComparedConversation[]): Static<typeof Facts> =>
    own.map(({ cohort, work }) => ({ cohort, work }));
  return {
    groups: { gated: gated.map(({ usd }) => usd), holdout: holdout.map(({ usd }) => usd) },
    group_facts: { gated: listFacts(gated), holdout: listFacts(holdout) },
  };
}

/** The members of one or more exports. No two exports share a cohort. */
export function unpackGroups(exports: Groups[]): ComparedConversation[] {
  const numberCohort = createNumberer();
  return exports.flatMap(({ groups, group_facts: facts }, source) =>
    GROUPS.flatMap((group) =>
      groups[group].map((usd, index) => {
        const { cohort, work } = facts?.[group][index] ?? {};
        return { group, usd, cohort: numberCohort(`${source} ${cohort}`), work };
      }),
    ),
  );
}

function collectSideLines({ lines }: DecisionLog): Map<string | undefined, DecisionLine[]> {
  const withSide = lines.filter(({ details }) => details.group).sort((a, b) => a.time - b.time);
  return Map.groupBy(withSide, ({ details }) => details.conversation);
}

/** Returns the function that gives each new name the next number. */
function createNumberer(): (name: string) => number {
  const numbers = new Map<string, number>();
  return (name) => {
    const number = numbers.get(name) ?? numbers.size;
    numbers.set(name, number);
    return number;
  };
}

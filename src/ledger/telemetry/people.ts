/** Sorts the stored telemetry into people and their conversations. Only one person's parts are in memory at a time. */
import type { Database } from "bun:sqlite";
import type { Thread } from "../../core/ledger.ts";
import { type ListedPart, nameRevision } from "../assemble.ts";
import { listPart, type PartRow } from "../history/store.ts";
import type { ListedConversation } from "../listing.ts";
import { buildThreads } from "../threads.ts";
import { mergeInOrder } from "./order.ts";

interface SenderRow {
  conversation: string;
  person: string | null;
  parent: string | null;
}

/** Subagents of subagents go no deeper than this. */
const MAX_DEPTH = 16;

/**
 * Maps each person's name to a function that lists their conversations. `logs` holds the ids of the stored logs to use.
 */
export function groupByPerson(database: Database, logs: Set<number>): Map<string, () => ListedConversation[]> {
  // An e-mail address wins over an id, which is all that some of a conversation's events give.
  const senders = database
    .query<SenderRow, [string]>(
      `SELECT conversation, max(parent) AS parent, coalesce(max(person) FILTER (WHERE person LIKE '%@%'), max(person)) AS person
       FROM (SELECT conversation, facts ->> '$.sender.person' AS person, facts ->> '$.sender.parent' AS parent
             FROM parts WHERE log IN (SELECT value FROM json_each(?)))
       GROUP BY conversation`,
    )
    .all(JSON.stringify([...logs]));
  const byId = new Map(senders.map((sender) => [sender.conversation, sender]));
  const findRoot = (sender: SenderRow, depth = MAX_DEPTH): SenderRow => {
    const parent = sender.parent && depth > 0 ? byId.get(sender.parent) : undefined;
    return parent ? findRoot(parent, depth - 1) : sender;
  };
  const findParts = database.query<PartRow, [string]>("SELECT * FROM parts WHERE conversation = ? ORDER BY id");
  const listParts = ({ conversation }: SenderRow): ListedPart[] =>
    findParts.all(conversation).flatMap((row) => (logs.has(row.log) ? listPart(database, row) : []));
  const listOwn = (own: SenderRow[]): ListedConversation[] =>
    [...Map.groupBy(own, (sender) => findRoot(sender).conversation)].flatMap(([id, members]) =>
      listConversation(id, members.flatMap(listParts)),
    );
  const people = Map.groupBy(senders, (sender) => findRoot(sender).person?.toLowerCase() ?? "unnamed");
  return new Map(Array.from(people, ([name, own]) => [name, () => listOwn(own)]));
}

function listConversation(id: string, parts: ListedPart[]): ListedConversation[] {
  const billed = parts.filter(({ hashes }) => hashes.length > 0);
  const facts = (billed.findLast((part) => part.facts.conversation === id) ?? billed[0])?.facts;
  if (!facts?.sender) return [];
  const loadThreads = (): Thread[] =>
    buildThreads(
      mergeInOrder(
        id,
        parts.map(({ load }) => load()),
      ),
    );
  const revision = nameRevision(parts);
  return [
    {
      id,
      session: facts.session,
      client: facts.sender.client,
      cwd: undefined,
      setup: facts.setup,
      logsUsage: true,
      requestsUntil: Infinity,
      revision,
      loadThreads,
    },
  ];
}

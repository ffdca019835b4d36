/** Each conversation's totals, kept for as long as its logs, its prices, the time zone and our code stay the same. */
import type { Database } from "bun:sqlite";
import { identifyPrices, type Prices } from "../../core/prices.ts";
import { attempt } from "../../lib/errors.ts";
import { clockOf, dayOf } from "../../lib/local-time.ts";
import { memoized } from "../../lib/memoize.ts";
import { digestSources } from "../../lib/source-digest.ts" with { type: "macro" };
import { assembleConversations } from "../assemble.ts";
import { type PackedPart, unpackPart } from "../columns.ts";
import { type ListedConversation, loadConversation } from "../listing.ts";
import type { Part } from "../part.ts";
import { cutToPeriod, type TimeLimits } from "../threads.ts";
import { type ConversationTotals, sumConversation } from "../totals.ts";

const CODE = digestSources("ledger/assemble.ts", "ledger/totals.ts");
/** Totals are fetched and saved this many at a time. */
const BATCH_LENGTH = 200;

/** A row of the history's table of totals. */
export type TotalsRow = [conversation: string, fingerprint: string, totals: string];

const hashPrices = memoized((prices: Prices | undefined) => Bun.hash(CODE + identifyPrices(prices)));

/**
 * Computes the totals of parts that have just been read, as if they were whole conversations at list prices, as most
 * are. The thread that read them can do that while other logs are still being read. If the guess is wrong, its
 * fingerprint never matches. It modifies the parts.
 */
export function guessTotals(read: [Part, PackedPart][], client: string): TotalsRow[] {
  const listed = read.flatMap(([part, packed]) => {
    if (part.facts.isBackup || part.facts.sender) return [];
    const unused = [part];
    const load = (): Part => unused.pop() ?? unpackPart(packed.facts, packed.columns);
    return { ...packed, load, hasMainThread: part.requests.some(({ actor }) => actor === "parent") };
  });
  return assembleConversations(listed).flatMap(({ parts, revision, loadThreads }): TotalsRow[] => {
    if (!parts.some(({ hasMainThread }) => hasMainThread)) return [];
    const { conversation: id, cwd, setup } = parts[0].facts;
    const totals = sumConversation({ id, client, cwd, setup, logsUsage: true, threads: loadThreads() });
    return [[id, makeFingerprint({ revision }, totals), JSON.stringify(totals)]];
  });
}

export function saveTotals(database: Database, rows: TotalsRow[]): void {
  for (const row of rows) database.query("INSERT OR REPLACE INTO totals VALUES (?, ?, ?)").run(...row);
}

export class StoredTotals {
  private readonly unsaved: TotalsRow[] = [];

  constructor(private readonly database: Database) {}

  /** The totals of all of a conversation. */
  find(listed: ListedConversation): ConversationTotals {
    return this.renew(listed, this.fetch([listed]).get(listed.id));
  }

  /** Lists the totals within the limits. It fetches many in one query, since each query locks the file anew. */
  *listWithin(
    conversations: ListedConversation[],
    limits: TimeLimits,
  ): Generator<[ListedConversation, ConversationTotals]> {
    for (let first = 0; first < conversations.length; first += BATCH_LENGTH) {
      const batch = conversations.slice(first, first + BATCH_LENGTH);
      const stored = this.fetch(batch);
      for (const listed of batch) yield [listed, cutTotals(listed, this.renew(listed, stored.get(listed.id)), limits)];
    }
  }

  save(): void {
    if (this.unsaved.length > 0) this.database.transaction(saveTotals).immediate(this.database, this.unsaved.splice(0));
  }

  private fetch(conversations: ListedConversation[]): Map<string, TotalsRow> {
    const rows = this.database
      .query("SELECT * FROM totals WHERE conversation IN (SELECT value FROM json_each(?))")
      .values(JSON.stringify(conversations.map(({ id }) => id))) as TotalsRow[];
    return new Map(rows.map((row) => [row[0], row]));
  }

  /** Returns the stored totals if they still hold, and otherwise works them out again. */
  private renew(listed: ListedConversation, stored: TotalsRow | undefined): ConversationTotals {
    const [, fingerprint, json] = stored ?? [];
    const known: ConversationTotals | undefined = json && attempt(() => JSON.parse(json));
    if (known && fingerprint === makeFingerprint(listed, known)) return known;
    const totals = sumConversation(loadConversation(listed));
    this.unsaved.push([listed.id, makeFingerprint(listed, totals), JSON.stringify(totals)]);
    if (this.unsaved.length >= BATCH_LENGTH) this.save();
    return totals;
  }
}

/** Cuts a conversation's totals to the limits. Only a conversation that crosses one of them is loaded. */
function cutTotals(listed: ListedConversation, whole: ConversationTotals, limits: TimeLimits): ConversationTotals {
  const { since = -Infinity, until = Infinity } = limits;
  const { start, end, rows } = whole;
  const isDated = start !== null && end !== null && rows.every(({ day }) => day !== "undated");
  if ((since === -Infinity && until === Infinity) || (isDated && start >= since && end < until)) return whole;
  const isOutside = start === null || end === null || end < since || start >= until;
  const threads = isOutside ? [] : cutToPeriod(listed.loadThreads(), limits);
  return sumConversation({ ...listed, threads });
}

/** The fingerprint has the local clock's time at the conversation's start and end, so it changes with the time zone. */
function makeFingerprint(
  listed: Pick<ListedConversation, "revision" | "prices">,
  { start, end }: ConversationTotals,
): string {
  return `${listed.revision} ${hashPrices(listed.prices)} ${describeClock(start)} ${describeClock(end)}`;
}

function describeClock(time: number | null): string {
  return time === null ? "" : dayOf(time) + clockOf(time);
}

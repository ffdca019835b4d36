/** Adds up sources that may hold the same requests. A request counts for the first source that has it. */
import { type CauseId, CauseTally, type CauseTotals } from "../../ledger/causes.ts";
import { mergeSpendRows, type SpendRow, totalOf } from "../../ledger/spend.ts";
import { dayOf } from "../../lib/local-time.ts";
import { addUp, sum } from "../../lib/statistics.ts";
import { packGroups } from "../holdout/groups.ts";
import { removeNames } from "../report/exported-causes.ts";
import { FORMAT, type ReportSummary } from "../report/summary.ts";
import type {
  ExportedConversation,
  ExportedRequestKind,
  ExportedRun,
  ExportSource,
  RequestRow,
} from "./export-format.ts";
import { isPriced, KEY, KIND, keepRequests, makeKey, sumRequests, TIME } from "./runs.ts";

/** What is known of one conversation from the sources so far. */
interface Counted {
  /** The times of the conversation's first and last request in each source. */
  spans: [first: number, last: number][];
  /** Hashes of the requests' token counts. They match telemetry to a log, whose times differ a little. */
  sizes: Set<number>;
  /** The time of the conversation's last row in a source that has only its running totals. */
  totalledUntil: number;
  /** The counts of decisions, by day and outcome. */
  decisions: Map<string, number>;
  /** The copies whose levers' totals count. They share no request, and only the first counts in the holdout. */
  copies: Copy[];
}

interface Copy extends Pick<ExportedConversation, "levers" | "member"> {
  requests: number;
}

export class RequestCounter {
  private readonly keys = new Set<number>();
  private readonly conversations = new Map<string, Counted>();

  /**
   * Counts a source, and returns a function that gives what it adds. Call that after all sources are counted, since a
   * later one can have a fuller copy.
   */
  count(source: ExportSource): () => ReportSummary {
    const { kinds, conversations } = source;
    const tally = new CauseTally();
    const [rows, estimated]: [SpendRow[], SpendRow[]] = [[], []];
    const decisions: Record<string, number>[] = [];
    const copies: [Copy, Counted][] = [];
    let repriced = 0;
    for (const conversation of conversations) {
      const { id, client, runs, levers, member } = conversation;
      const counted = this.conversations.getOrInsertComputed(id, () => ({
        spans: [],
        sizes: new Set(),
        totalledUntil: -Infinity,
        decisions: new Map(),
        copies: [],
      }));
      const fresh = runs.map((run) => keepRequests(run, (row) => this.isNew(row, source, counted)));
      for (const run of fresh) {
        tally.add(listCauses(run));
        for (const [isEstimated, row] of sumRun(run, client, kinds)) {
          rows.push(row);
          if (isEstimated) estimated.push(row);
        }
      }
      const copy = { levers, member, requests: countRequests(runs) };
      const added = countRequests(fresh);
      if (added === copy.requests) counted.copies.push(copy);
      else if (copy.requests > sum(counted.copies.map(({ requests }) => requests))) counted.copies = [copy];
      if (levers || member) copies.push([copy, counted]);
      if (conversation.own_prices && added > 0 && counted.spans.length === 0) repriced++;
      decisions.push(...countDecisions(conversation, counted));
    }
    this.remember(source);
    const totals = {
      format: FORMAT,
      version: 1,
      prices_dates: rows.length > 0 ? [source.prices_date] : [],
      own_price_conversations: repriced,
      decisions: addUp(decisions),
      spend: conversations.length > 0 && kinds.length === 0 ? null : mergeSpendRows(rows),
      estimated_tokens: estimated.length > 0 ? totalOf(estimated) : undefined,
      causes: removeNames(tally.rank()),
    } satisfies Partial<ReportSummary>;
    return finishLater(totals, copies);
  }

  /**
   * Whether a request is still uncounted. Running totals and telemetry have no stable ids, so they are matched by time.
   */
  private isNew(row: RequestRow, { origin, kinds }: ExportSource, { spans, sizes, totalledUntil }: Counted): boolean {
    if (this.keys.has(row[KEY])) return false;
    if (spans.length === 0 || (origin !== "telemetry" && !kinds[row[KIND]]?.total)) return true;
    const time = row[TIME];
    if (origin === "telemetry" && (sizes.has(hashSize(row)) || (time ?? 0) <= totalledUntil)) return false;
    return time !== null && !spans.some(([first, last]) => time >= first && time <= last);
  }

  private remember({ conversations, kinds, origin }: ExportSource): void {
    for (const { id, runs } of conversations) {
      const counted = this.conversations.get(id);
      if (!counted || runs.length === 0) continue;
      let [first, last] = [Infinity, -Infinity];
      for (const { requests } of runs) {
        for (const row of requests) {
          this.keys.add(row[KEY]);
          if (origin === "logs") counted.sizes.add(hashSize(row));
          first = Math.min(first, row[TIME] ?? first);
          last = Math.max(last, row[TIME] ?? last);
        }
      }
      counted.spans.push([first, last]);
      if (runs.every(({ requests }) => requests.every((row) => kinds[row[KIND]]?.total))) {
        counted.totalledUntil = Math.max(counted.totalledUntil, last);
      }
    }
  }
}

function hashSize([, , , input, cacheWrite, , cacheRead, output]: RequestRow): number {
  return makeKey(input + cacheWrite, cacheRead, output);
}

/** The closure is made in a function of its own, so that it keeps no request in memory. */
function finishLater(totals: Omit<ReportSummary, "groups">, copies: [Copy, Counted][]): () => ReportSummary {
  return () => {
    const levers = copies.flatMap(([copy, counted]) =>
      copy.levers && counted.copies.includes(copy) ? [copy.levers] : [],
    );
    const members = copies.flatMap(([copy, counted]) =>
      copy.member && counted.copies.find(({ member }) => member) === copy ? copy.member : [],
    );
    return { ...addUp(levers), ...totals, ...packGroups(members) };
  };
}

/** Adds up a run by day in this machine's time zone, which `--since` and `--until` use too. */
function sumRun(
  { model, requests }: ExportedRun,
  client: string,
  kinds: ExportedRequestKind[],
): [isEstimated: boolean, SpendRow][] {
  const byDay = Map.groupBy(requests, (row) => dayOf(row[TIME] ?? Number.NaN));
  return [...byDay].flatMap(([day, own]) =>
    Array.from(
      Map.groupBy(own, (row) => kinds[row[KIND]] as ExportedRequestKind),
      ([{ actor, estimated = false }, alike]): [boolean, SpendRow] => [
        estimated,
        { day, client, model, actor, ...sumRequests(alike, kinds) },
      ],
    ),
  );
}

function listCauses({ requests, causes }: ExportedRun): CauseTotals {
  const parts = Object.entries(causes).map(([id, cost]): CauseTotals["parts"][number] => {
    const [cause, part = ""] = id.split(".");
    return [cause as CauseId, part, sum(cost), [], []];
  });
  return { isPriced: isPriced(requests), parts: parts.filter(([, , usd]) => usd > 0) };
}

/** Counts the decisions that a copy adds. For each day and outcome, the highest count in any copy is taken. */
function countDecisions({ decisions = {} }: ExportedConversation, counted: Counted): Record<string, number>[] {
  return Object.entries(decisions).flatMap(([day, counts]) =>
    Object.entries(counts).flatMap(([outcome, count]) => {
      const known = counted.decisions.get(`${day} ${outcome}`) ?? 0;
      if (count <= known) return [];
      counted.decisions.set(`${day} ${outcome}`, count);
      return [{ [outcome]: count - known }];
    }),
  );
}

function countRequests(runs: ExportedRun[]): number {
  return sum(runs.map(({ requests }) => requests.length));
}

/** Adds up sources that may hold the same requests. The first that has a request is the one that it counts for. */
import { type CauseId, CauseTally, type CauseTotals } from "../../ledger/causes.ts";
import { mergeSpendRows, type SpendRow, totalOf } from "../../ledger/spend.ts";
import { dayOf } from "../../lib/local-time.ts";
import { addUp, sum } from "../../lib/statistics.ts";
import { packGroups } from "../holdout/groups.ts";
import { removeNames } from "../report/exported-causes.ts";
import { FORMAT, type Summary } from "../report/summary.ts";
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
  /** From the first request to the last, in each source. */
  spans: [first: number, last: number][];
  /** The token counts of its requests. Telemetry times a request a little before or after its log does. */
  sizes: Set<number>;
  /** The time of its last row in a source that has only running totals of it. */
  totalledUntil: number;
  /** By day and outcome. */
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

  /** Returns the function that gives what this source adds. A later source can have a fuller copy, so call it last. */
  count(source: ExportSource): () => Summary {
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
    } satisfies Partial<Summary>;
    return finishLater(totals, copies);
  }

  /** A running total changes from one export to the next, and telemetry has other ids, so these go by their time. */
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

/** The function is made here so that it keeps no request in memory. */
function finishLater(totals: Omit<Summary, "groups">, copies: [Copy, Counted][]): () => Summary {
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

/** Its days are the merger's, as those of `--since` and `--until` are. */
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

/** Of one conversation's day, the highest count of each outcome is the fullest. */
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

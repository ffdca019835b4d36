/** The bill by the hour. Stored totals go by the day, so this loads each conversation of the period. */
import { listRequests } from "../../core/ledger.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { addToSpend, finishSpend, type Spend, startSpend } from "../../ledger/spend.ts";
import { cutToPeriod, type TimeLimits } from "../../ledger/threads.ts";
import { minuteOf } from "../../lib/local-time.ts";

/** Every time zone is a whole number of quarter hours from UTC, so all requests in one share their local hour. */
const QUARTER_MILLISECONDS = 15 * 60_000;

/** By the local `YYYY-MM-DD HH:00`, in order. An hour that the clocks repeat has the spend of both. */
export function sumByHour(conversations: ListedConversation[], limits: TimeLimits): Map<string, Spend> {
  const names = new Map<number, string>();
  const hours = new Map<string, Spend>();
  for (const { loadThreads, prices } of conversations) {
    for (const request of listRequests({ threads: cutToPeriod(loadThreads(), limits) })) {
      const hour = names.getOrInsertComputed(Math.floor(request.time / QUARTER_MILLISECONDS), nameHour);
      addToSpend(hours.getOrInsertComputed(hour, startSpend), request, prices);
    }
  }
  return new Map([...hours].sort(([a], [b]) => (a < b ? -1 : 1)).map(([hour, spend]) => [hour, finishSpend(spend)]));
}

function nameHour(quarter: number): string {
  return minuteOf(quarter * QUARTER_MILLISECONDS).replace(/:\d\d$/, ":00");
}

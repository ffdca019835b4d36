/** Finds the conversation that a user means by an id, the start of one, or `last`. */
import type { ListedConversation } from "../../ledger/listing.ts";
import { UserError, usageError } from "../../lib/errors.ts";
import { minuteOf } from "../../lib/local-time.ts";
import type { OpenLedger } from "../ledger.ts";

/** The shortest prefix of our own hash that is accepted. A shorter one would too often match by chance. */
const SHORTEST_HASH = 6;
const MOST_LISTED = 5;

export function isLast(wanted: string): boolean {
  return wanted.toLowerCase() === "last";
}

/** Finds the conversation with the latest request. `isOneRepository` says that the ledger has only one repository's. */
export function findLastConversation(
  { conversations, totals }: OpenLedger,
  isOneRepository: boolean,
): ListedConversation {
  let last: { listed: ListedConversation; end: number } | undefined;
  // Those that may have ended latest come first, so that the totals of the rest need not be read.
  for (const listed of conversations.toSorted((a, b) => a.requestsUntil - b.requestsUntil || 0).reverse()) {
    if (last && listed.requestsUntil <= last.end) break;
    const { end, rows } = totals.find(listed);
    if (rows.length > 0 && (!last || (end ?? 0) > last.end)) last = { listed, end: end ?? 0 };
  }
  if (last) return last.listed;
  throw new UserError(
    isOneRepository
      ? "this repository has no conversation. For the last of any, add --all-projects"
      : "no conversation was found in the clients' logs",
  );
}

/** Finds a conversation by a prefix of the client's id or of our hash, in any letter case. An exact match wins. */
export function findConversation({ conversations, totals }: OpenLedger, wanted: string): ListedConversation {
  const start = wanted.toLowerCase();
  const matches = conversations.filter(
    ({ id, session }) =>
      session?.toLowerCase().startsWith(start) || (start.length >= SHORTEST_HASH && id.startsWith(start)),
  );
  const found = matches.length === 1 ? matches[0] : matches.find(({ id, session }) => [id, session].includes(wanted));
  if (found) return found;
  if (matches.length === 0) {
    throw usageError(
      `no conversation's id starts with ${wanted}. To list them, run: token-optimizer report --all-projects --by conversation`,
    );
  }
  const named = matches
    .slice(0, MOST_LISTED)
    .map((one) => `${one.session ?? one.id} (${one.client}, ${minuteOf(totals.find(one).start ?? Number.NaN)})`);
  const more = matches.length > MOST_LISTED ? `, and ${matches.length - MOST_LISTED} more` : "";
  throw usageError(
    `${wanted} is the start of ${matches.length} conversations' ids: ${named.join(", ")}${more}. Give more of it`,
  );
}

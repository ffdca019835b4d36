/** The windows that are open now. `limits` opens with them, as do `status` and the first screen for a subscriber. */
import { CLIENTS } from "../../clients/table.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { finishSpend, type Spend, startSpend } from "../../ledger/spend.ts";
import { clockOf, dayOf, minuteOf } from "../../lib/local-time.ts";
import { plural } from "../../lib/text.ts";
import { type Block, type Section, text } from "../../view/page.ts";
import type { OpenLedger } from "../ledger.ts";
import { showCost } from "../report/opening.ts";
import { describeWindow, type HitTotals, sumHits, type WindowFacts } from "./limits.ts";
import { listLimitReadings } from "./readings.ts";
import { type LimitWindow, visitRequests } from "./window.ts";
import { listWindows } from "./windows.ts";

type OpenWindow = WindowFacts & Pick<Spend, "cost_usd" | "unpriced_requests">;

export interface PresentLimits {
  now: Date;
  windows: OpenWindow[];
  /** The hits in the last `RECENT_DAYS`. */
  hits: HitTotals;
}

const DAY_MILLISECONDS = 86_400_000;
const RECENT_DAYS = 7;
/** A reading that is older than this is shown with its time. */
const FRESH_MILLISECONDS = 900_000;

/** Undefined unless the logs show a subscription, with a window that is open or was hit lately. */
export function readPresentLimits(ledger: OpenLedger, now = Date.now()): PresentLimits | undefined {
  const since = now - RECENT_DAYS * DAY_MILLISECONDS;
  // One more day is read, so that the first estimated window can start after a pause, as it does in `limits`.
  const from = since - DAY_MILLISECONDS;
  // A log that was copied or restored has been written to lately, however old its rows are.
  const isRecent = (one: ListedConversation): boolean =>
    (one.log?.written ?? from) >= from &&
    ((one.limitsUntil ?? 0) >= from || (one.requestsUntil >= from && (ledger.totals.find(one).end ?? 0) >= from));
  const conversations = ledger.listEverywhere(from).filter(isRecent);
  const readings = listLimitReadings(ledger, conversations, from);
  const subscribed = conversations.filter(({ setup }) => setup.billing === "subscription");
  const profiles = new Set([...readings, ...subscribed].map(({ client, home }) => `${client} ${home}`));
  const counted = conversations.filter(({ client, home }) => profiles.has(`${client} ${home}`));
  const recent = listWindows(ledger, counted, readings).filter(({ end }) => end > since);
  const windows = recent.flatMap((window) =>
    window.end > now ? { ...describeWindow(window, now), ...priceWindow(window) } : [],
  );
  const hits = sumHits(recent, now);
  return windows.length > 0 || hits.count > 0 ? { now: new Date(now), windows, hits } : undefined;
}

/** The sections that a screen for a subscriber starts with. There are none for anybody else. */
export function leadWithLimits(ledger: OpenLedger): Section[] {
  return draftLead(readPresentLimits(ledger));
}

export function draftLead(present: PresentLimits | undefined): Section[] {
  if (!present) return [];
  const { now, windows, hits } = present;
  const lately = hits.count > 0 ? `In the last ${RECENT_DAYS} days: ${describeHits(hits)}. ` : "";
  const pointer = text(`${lately}To see what used them up: token-optimizer limits`, "note");
  return [{ title: "Your plan's limits", blocks: [...drawOpenWindows(windows, now), pointer] }];
}

/** Draws the open windows. Their names are made distinct among `all`. */
export function drawOpenWindows(windows: OpenWindow[], now: Date, all: WindowFacts[] = windows): Block[] {
  const sorted = windows.toSorted(
    (a, b) => nameAccount(a, all).localeCompare(nameAccount(b, all)) || a.minutes - b.minutes,
  );
  return sorted.map((window) => {
    const label = `${nameAccount(window, all)}, ${window.limit}: ${describeOpenWindow(window, now)}`;
    const isUsedUp = window.hit_limit === window.limit;
    const isAlarming = window.lasts === false || window.locked_until !== undefined;
    if (window.used_percent === undefined && !isUsedUp) return text(label, isAlarming ? "warning" : undefined);
    return { kind: "gauge", share: isUsedUp ? 1 : (window.used_percent ?? 0) / 100, label, isAlarming };
  });
}

/** Names an account, such as `Codex (pro)`. The folder is added if the client has several. */
export function nameAccount({ client, profile, plan }: WindowFacts, all: WindowFacts[]): string {
  const name = CLIENTS.find(({ id }) => id === client)?.name ?? client;
  const hasOthers = all.some((other) => other.client === client && other.profile !== profile);
  return `${name}${plan ? ` (${plan})` : ""}${hasOthers && profile ? ` in ${profile}` : ""}`;
}

export function describeHits({ count, locked_minutes: minutes, without_reset: unknown }: HitTotals): string {
  const locked = unknown === count ? "" : `, locked out for ${unknown > 0 ? "at least " : ""}${formatMinutes(minutes)}`;
  return `${plural(count, "hit")}${locked}`;
}

export function formatMinutes(minutes: number): string {
  const [hours, rest] = [Math.floor(Math.round(minutes) / 60), Math.round(minutes) % 60];
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${`${rest}`.padStart(2, "0")}m` : `${rest}m`;
}

/** The local time, with its day unless that is the day of `now`. */
export function formatTime(time: Date, now?: Date): string {
  return now && dayOf(+time) === dayOf(+now) ? clockOf(+time).slice(0, 5) : minuteOf(+time);
}

function priceWindow(window: LimitWindow): Pick<Spend, "cost_usd" | "unpriced_requests"> {
  const spend = startSpend();
  visitRequests(window, ({ usd }, row) => {
    spend.requests++;
    if (Number.isNaN(usd[row])) spend.unpriced_requests++;
    else spend.cost_usd = (spend.cost_usd ?? 0) + (usd[row] as number);
  });
  const { cost_usd, unpriced_requests } = finishSpend(spend);
  return { cost_usd, unpriced_requests };
}

function describeOpenWindow(window: OpenWindow, now: Date): string {
  const { end, used_percent: used, read_at: read, hit_at: hit, runs_out_at: runsOut } = window;
  const about = window.times === "estimated" ? "at about " : "";
  const reset = `resets ${about}${formatTime(end, now)} (in ${formatMinutes((+end - +now) / 60_000)})`;
  const stopped =
    hit && `${window.hit_limit === window.limit ? "" : `${window.hit_limit} `}limit hit ${formatTime(hit, now)}`;
  if (window.hit_limit === window.limit) return `${stopped}, ${reset}`;
  const age = read && +now - +read > FRESH_MILLISECONDS ? ` as of ${formatTime(read, now)}` : "";
  const spent = window.cost_usd ? `${showCost(window)} at API prices, ` : "";
  const share = used === undefined ? `${spent}share not reported` : `${Math.floor(used)}% used${age}`;
  const pace = runsOut ? `at this pace it runs out ~${formatTime(runsOut, now)}` : window.lasts && "lasts at this pace";
  return [share, stopped, reset, pace].filter(Boolean).join(", ");
}

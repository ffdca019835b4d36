/** `limits` in words, tables and charts. */

import { win32 } from "node:path";
import { CLIENTS } from "../../clients/table.ts";
import { estimated, estimatedUsd, measured } from "../../core/figure.ts";
import { abbreviateTokens, percent } from "../../lib/format.ts";
import { dayOf } from "../../lib/local-time.ts";
import { plural } from "../../lib/text.ts";
import { type ColumnChart, type Page, type Section, type Table, text } from "../../view/page.ts";
import { abbreviateId } from "../conversation/names.ts";
import { describeVerdict } from "../meter/learn.ts";
import { findCauseWords } from "../report/cause-words.ts";
import { showCost } from "../report/opening.ts";
import type { ConversationFacts, Portion } from "./contents.ts";
import type { Limits, WindowRow } from "./limits.ts";
import { describeHits, drawOpenWindows, formatMinutes, formatTime, nameAccount } from "./present.ts";

/** The terminal shows the latest rows and a few windows unless it is asked for all. A page has all, mostly folded. */
export type Extent = "brief" | "all" | "page";

const MOST_ROWS: Record<Extent, number | undefined> = { brief: 6, all: undefined, page: 12 };
const MOST_PORTIONS: Record<Extent, number> = { brief: 3, all: 8, page: 8 };
const MOST_NOTABLE_WINDOWS = 2;
/** More columns than this are too thin on a phone. */
const MOST_COLUMNS = 90;

const NO_WINDOWS =
  "No use of a Claude or ChatGPT subscription was found in this period. Requests that are paid for by API key count against no plan: token-optimizer report shows those.";
const NO_PLAN =
  "No recent forecast covers all projects. Run this, and limits will then say what its plan does for them:";

export function limitsPage(limits: Limits, scope: string, extent: Extent): Page {
  const { windows } = limits;
  const page = { title: "Plan limits", subtitle: scope };
  if (windows.length === 0) return { ...page, sections: [{ title: "Now", blocks: [text(NO_WINDOWS)] }] };
  const opened = extent === "all" ? windows : chooseNotable(windows);
  const folded = extent === "page" ? windows.filter((one) => !opened.includes(one)).reverse() : [];
  const sections = [
    presentSection(limits),
    ...groupByLimit(windows).map((own) => historySection(own, windows, extent)),
    hitsSection(limits, extent),
    ...opened.map((one) => fillingSection(one, windows, extent)),
    helpSection(limits),
    ...folded.map((one) => ({ ...fillingSection(one, windows, extent), folded: true })),
  ];
  return { ...page, sections };
}

/** The conversations that the page shows, whose titles are worth reading. */
export function listShownConversations({ windows }: Limits, extent: Extent): ConversationFacts[] {
  const shown = extent === "brief" ? chooseNotable(windows) : windows;
  return shown.flatMap(({ conversations }) => conversations.slice(0, MOST_PORTIONS[extent]));
}

/**
 * Builds the charts for the HTML report, of the limits that a client reported. Others may read it, so it names no
 * conversation.
 */
export function chartSections({ windows, hits }: Limits): Section[] {
  const known = groupByLimit(windows).filter((own) => own.some(({ times, hit }) => times === "reported" || hit));
  if (known.length === 0) return [];
  const charts = known.map((own) => chartWindows(own, nameGroup(own, windows)));
  const summary = hits.count > 0 ? `${describeHits(hits)}.` : "No limit was hit.";
  return [{ title: "Plan limits, over all projects", blocks: [text(summary), ...charts] }];
}

/** One row for each window. */
export function tabulateWindows({ windows }: Limits): (string | number | null | undefined)[][] {
  const columns = [
    ...["client", "profile", "plan", "limit", "minutes", "start", "end", "times", "used_percent", "elsewhere_percent"],
    ...["hit", "locked_minutes", "requests", "tokens", "input_tokens", "cache_write_tokens", "cache_read_tokens"],
    ...["output_tokens", "cost_usd", "unpriced_requests"],
  ] as const;
  const spell = (value: WindowRow[(typeof columns)[number]]): string | number | null | undefined =>
    value instanceof Date ? value.toISOString() : typeof value === "boolean" ? `${value}` : value;
  return [[...columns], ...windows.map((window) => columns.map((column) => spell(window[column])))];
}

function presentSection({ windows, meters, now, refused_readings: refused }: Limits): Section {
  const open = windows.filter((one) => one.open);
  const unread = windows.filter(({ client }) => !windows.some((one) => one.client === client && one.read_at));
  const advice = CLIENTS.some(({ id, load }) => load.statusLine && unread.some(({ client }) => client === id))
    ? " Claude Code reports them only in sessions that have our status row or our mod. If you have neither, run: token-optimizer optimize --only statusline"
    : "";
  return {
    title: "Now",
    blocks: [
      ...drawOpenWindows(open, now, windows),
      open.length === 0 && text("No window is known to be open."),
      unread.length > 0 &&
        text(`Where no percentage was reported, windows are shown by tokens and cost.${advice}`, "note"),
      ...meters.map((one) => text(`${meters.length > 1 ? `${one.home}: ` : ""}${describeVerdict(one)}`, "note")),
      refused > 0 && text(`Left out: ${plural(refused, "reading")} whose share was no percentage.`, "warning"),
    ],
  };
}

function hitsSection({ hits, windows }: Limits, extent: Extent): Section {
  const period = `since ${dayOf(+(windows[0]?.start ?? 0))}`;
  if (hits.count === 0) return { title: "Limits hit", blocks: [text(`The logs show none ${period}.`)] };
  const rows = windows
    .flatMap((window) => (window.hit_at ? { window, time: window.hit_at } : []))
    .sort((a, b) => +a.time - +b.time)
    .map(({ window, time }) => [
      formatTime(time),
      `${nameAccount(window, windows)}, ${window.hit_limit}`,
      measured(window.locked_minutes, formatMinutes, window.locked_until !== undefined),
      showCost(window),
    ]);
  const titles = ["When", "Limit", ">Locked out", ">Window's cost"];
  const table: Table = { kind: "table", titles, rows, brief: MOST_ROWS[extent], flagForAll: "--all" };
  return { title: "Limits hit", blocks: [text(`${describeHits(hits)}, ${period}.`, "verdict"), table] };
}

/** Groups the windows by limit, sorted by account and then from the shortest limit to the longest. */
function groupByLimit(windows: WindowRow[]): WindowRow[][] {
  const groups = Map.groupBy(windows, ({ client, profile, plan, limit }) => `${client} ${profile} ${plan} ${limit}`);
  const name = (own: WindowRow[]): string => nameAccount(own[0] as WindowRow, windows);
  return [...groups.values()].sort(
    (a, b) => name(a).localeCompare(name(b)) || (a[0]?.minutes ?? 0) - (b[0]?.minutes ?? 0),
  );
}

function nameGroup(own: WindowRow[], all: WindowRow[]): string {
  const first = own[0] as WindowRow;
  return `${nameAccount(first, all)}, ${first.limit} windows`;
}

/** Whether most of the windows have a percentage. Bars and charts then show percentages, and otherwise cost. */
function hasPercentages(own: WindowRow[]): boolean {
  return 2 * own.filter(({ read_at }) => read_at).length > own.length;
}

function historySection(own: WindowRow[], all: WindowRow[], extent: Extent): Section {
  const isByPercent = hasPercentages(own);
  const columns: [title: string, isShown: boolean, cell: (window: WindowRow) => Table["rows"][number][number]][] = [
    ["Start", true, ({ start, times }) => `${times === "estimated" ? "~" : ""}${formatTime(start)}`],
    [">Used", own.some(({ read_at }) => read_at), ({ used_percent: used }) => measured(used, formatPercent)],
    [
      ">Elsewhere",
      own.some(({ elsewhere_percent }) => elsewhere_percent),
      ({ elsewhere_percent: points }) => (points ? estimated(points, formatPercent) : ""),
    ],
    [">Tokens", true, ({ tokens }) => measured(tokens, abbreviateTokens)],
    [">Cost", true, showCost],
    ["Limit", own.some(({ hit }) => hit), ({ hit }) => (hit ? "hit" : "")],
  ];
  const shown = columns.filter(([, isShown]) => isShown);
  const measure = (one: WindowRow): number => (isByPercent ? one.used_percent : one.cost_usd) ?? 0;
  const table: Table = {
    kind: "table",
    titles: shown.map(([title]) => title),
    rows: own.map((window) => shown.map(([, , cell]) => cell(window))),
    bars: own.map((window) => ({ from: 0, to: measure(window) })),
    barTitle: isByPercent ? "Share used" : "By cost",
    barEnd: isByPercent ? 100 : undefined,
    brief: MOST_ROWS[extent],
    flagForAll: "--all",
  };
  const overlaps = own.some((one, index) => index > 0 && +one.start < +(own[index - 1]?.end ?? 0) - 600_000);
  const notes = [
    own.some(({ elsewhere_percent }) => elsewhere_percent) &&
      "Elsewhere is a rise that no request on this machine explains: another device, another app, or a log that is gone.",
    overlaps && "Some overlap, as they do with several accounts or after an early reset. A request counts in only one.",
  ];
  const blocks = [chartWindows(own), table, ...notes.map((note) => note && text(note, "note"))];
  return { title: nameGroup(own, all), blocks: blocks.map((block) => block || undefined) };
}

function chartWindows(own: WindowRow[], name?: string): ColumnChart {
  const isByPercent = hasPercentages(own);
  const shown = own.filter(({ read_at, hit }) => !isByPercent || read_at || hit).slice(-MOST_COLUMNS);
  const hasElsewhere = isByPercent && shown.some(({ elsewhere_percent }) => elsewhere_percent);
  const columns = shown.map(({ start, used_percent: used = 0, elsewhere_percent: elsewhere = 0, cost_usd, hit }) => ({
    label: formatWithoutYear(start),
    values: isByPercent ? [used - elsewhere, ...(hasElsewhere ? [elsewhere] : [])] : [cost_usd ?? 0],
    isMarked: hit,
  }));
  const which = shown.length < own.length ? `${shown.length} of ${own.length} windows` : "each window";
  const caption = `${isByPercent ? "Share used" : "Cost at API prices"} in ${which}`;
  return {
    kind: "columns",
    caption: name ? `${name}. ${caption}` : caption,
    series: isByPercent ? (hasElsewhere ? ["this machine", "elsewhere (estimated)"] : ["used"]) : ["cost"],
    columns,
    unit: isByPercent ? "percent" : undefined,
    mark: "limit hit",
  };
}

/** Chooses the windows to show: the latest hit, the fullest open window, and then the latest of the rest. */
function chooseNotable(windows: WindowRow[]): WindowRow[] {
  const used = windows.filter(({ requests }) => requests > 0);
  const open = used.filter((one) => one.open).sort((a, b) => (b.used_percent ?? 0) - (a.used_percent ?? 0));
  const chosen = new Set([open[0], used.findLast(({ hit }) => hit), ...open].filter((one) => one !== undefined));
  return chosen.size > 0 ? [...chosen].slice(0, MOST_NOTABLE_WINDOWS) : used.slice(-1);
}

function fillingSection(window: WindowRow, all: WindowRow[], extent: Extent): Section {
  const { conversations, models, causes, hit, open, elsewhere_percent: elsewhere } = window;
  const most = MOST_PORTIONS[extent];
  const tabulate = <T extends Pick<Portion, "share">>(
    title: string,
    items: T[],
    describe: (item: T) => [name: string, cost: Table["rows"][number][number]],
    basis = measured,
  ): Table | false =>
    items.length > 0 && {
      kind: "table",
      titles: [items.length > most ? `${title}, ${most} of ${items.length}` : title, ">Cost", ">Share"],
      rows: items.slice(0, most).map((item) => [...describe(item), basis(item.share, percent)]),
      bars: items.slice(0, most).map(({ share }) => ({ from: 0, to: share })),
      barEnd: 1,
    };
  const state = hit ? " (hit)" : open ? " (open)" : "";
  return {
    title: `What filled the ${window.limit} window of ${formatTime(window.start)}${state}, ${nameAccount(window, all)}`,
    blocks: [
      window.requests === 0 && text("No request on this machine."),
      tabulate("Conversations", conversations, (one) => [nameConversation(one), showCost(one)]),
      tabulate("Models", models, (one) => [one.model, showCost(one)]),
      tabulate("Causes", causes, (one) => [findCauseWords(one.id).title, estimatedUsd(one.cost_usd)], estimated),
      window.meter === "reads_free" &&
        text("Costs are at API prices. Shares leave out cached reads, which do not count against your limits.", "note"),
      Boolean(elsewhere) &&
        text(`About ${elsewhere} of its ${window.used_percent} points were used elsewhere.`, "note"),
    ],
  };
}

/**
 * Names a conversation. Windows' rules for paths are used, since they take either slash and a log can come from there.
 */
function nameConversation(conversation: ConversationFacts): string {
  const { project, branch, started_at: started, title } = conversation;
  const about = title ?? [project && win32.basename(project), branch].filter(Boolean).join(" on ");
  return [abbreviateId(conversation), formatWithoutYear(started), about].filter(Boolean).join(" · ");
}

function helpSection({ help, hits }: Limits): Section {
  const title = hits.count > 0 ? "What would have helped" : "What would leave more room";
  const forecast = text("token-optimizer forecast --all-projects --billing subscription", "command");
  if (!help || (hits.count > 0 && help.hits_estimated === 0 && !help.command)) {
    const lead = help ? `The forecast of ${help.day}: ${help.text} For one in terms of limits, run:` : NO_PLAN;
    return { title, blocks: [text(lead), forecast] };
  }
  const { day, changes, command, hits_estimated: count, hits_avoided: avoided, minutes_gained: minutes } = help;
  const rest = count < hits.count ? ` The logs allow no estimate for the other ${hits.count - count}.` : "";
  const hitsAvoided = avoided > 0 ? `~${avoided} of ${plural(count, "hit")}` : "no hit";
  const outcome = `It would have avoided ${hitsAvoided}, and shortened your lockouts by ~${formatMinutes(minutes)}, if work had gone on at the same pace.${rest}`;
  return {
    title,
    blocks: [
      text(`The forecast of ${day}: ${help.text}`),
      ...changes.map((change) => text(`- ${change}`)),
      count > 0 && changes.length > 0 && text(outcome, "verdict"),
      command !== undefined && text(command, "command"),
    ],
  };
}

function formatWithoutYear(time: Date): string {
  return formatTime(time).slice("YYYY-".length);
}

function formatPercent(points: number): string {
  return `${Math.floor(points)}%`;
}

/** The tables and the chart that divide a report's bill. Cost is the second column, so that a phone shows it. */

import { measured } from "../../core/figure.ts";
import type { SkippedRows } from "../../ledger/read.ts";
import { type Spend, totalOf } from "../../ledger/spend.ts";
import { percent } from "../../lib/format.ts";
import { addDays } from "../../lib/local-time.ts";
import { plural } from "../../lib/text.ts";
import { type Block, type Cell, type ColumnChart, type Section, type Table, type Text, text } from "../../view/page.ts";
import { abbreviateId } from "../conversation/names.ts";
import type { Breakdown, BreakdownRow } from "./breakdown.ts";
import { type ContextSizeSpend, showMinute, sumSpendTokens } from "./conversations.ts";
import { abbreviatePath, showCost } from "./opening.ts";
import { countDays, nameCalendarUnit } from "./period.ts";
import type { Report } from "./report.ts";

/** A column's title, as in `Table`, and its cell in a row. */
type Column<Row> = [title: string, cell: (row: Row) => Cell];

const MOST_CHART_COLUMNS = 62;
const MOST_CHART_DAYS = 3660;
const MOST_WORKERS = 5;
const REQUESTS: Column<Spend> = [">requests", ({ requests }) => measured(requests)];
const TOKENS: Column<Spend>[] = [
  [">input", (row) => measured(row.input_tokens)],
  [">cache write", (row) => measured(row.cache_write_tokens)],
  [">cache read", (row) => measured(row.cache_read_tokens)],
  [">output", (row) => measured(row.output_tokens)],
];

export function buildBreakdownSection({ by, rows }: Breakdown, report: Report, root: string): Section | false {
  // A path needs the room that the tokens would take.
  const columns: Column<BreakdownRow>[] = [[by, (row) => row[by] ?? ""], REQUESTS, ...(by === "project" ? [] : TOKENS)];
  const blocks =
    by === "conversation" ? listConversations(rows, report, root) : [buildSpendTable(rows, columns, report)];
  return rows.length > 0 && { title: `By ${by}`, blocks };
}

export function buildContextSizeSection(report: Report): Section | false {
  const { context_sizes: sizes = [] } = report;
  const table = buildSpendTable(sizes, [["tokens in a request", describeSize], REQUESTS], report);
  return sizes.some(({ from_tokens }) => from_tokens !== null) && { title: "By context size", blocks: [table] };
}

export function buildConversationsSection(report: Report, root: string): Section | false {
  const { dearest_conversations: dearest = [] } = report;
  return dearest.length > 1 && { title: "Dearest conversations", blocks: listConversations(dearest, report, root) };
}

export function buildWorkersSection(report: Report): Section | false {
  const { worker_models: workers } = report.usage;
  const shown = workers.slice(0, MOST_WORKERS);
  const table = buildSpendTable(
    shown,
    [["agent", ({ agent, client }) => agent ?? `unnamed, in ${client}`], REQUESTS, ["model", ({ model }) => model]],
    report,
  );
  const mismatches = workers
    .filter(({ mismatch }) => mismatch)
    .map(({ agent, model, requested }) =>
      text(
        `MISMATCH: ${agent} ran on ${model}, not on the requested ${requested}. Run: token-optimizer doctor`,
        "warning",
      ),
    );
  const more = workers.length > shown.length && text(`${workers.length - shown.length} more are in --json.`, "note");
  return workers.length > 0 && { title: "Subagents", blocks: [table, more, ...mismatches] };
}

/** Says what the bill counts that another tool's may not, and what it could not count. */
export function buildCoverageSection({ usage, context_sizes: sizes = [] }: Report): Section | false {
  const { skipped, by_actor: actors } = usage;
  const extras = [
    ...actors
      .filter((row) => row.actor === "worker" && row.cost_usd)
      .map((row) => `${showCost(row)} spent by subagents`),
    ...sizes
      .filter((row) => row.from_tokens === null && row.cost_usd)
      .map((row) => `${showCost(row)} that the logs give only as totals, where cache misses cannot be seen`),
  ];
  const silent = skipped?.conversations_without_usage ?? 0;
  const blocks = [
    extras.length > 0 &&
      text(`Included: ${extras.join(", and ")}. Other tools that leave this out will show less.`, "note"),
    silent > 0 && text(`Usage is unavailable for ${plural(silent, "conversation")} whose log has none.`, "note"),
    skipped && buildSkippedNote(skipped),
  ];
  return blocks.some(Boolean) && { title: "What is counted", blocks };
}

/** Charts the cost over the period, by the finest calendar unit that fits. Days with no use are shown as gaps. */
export function buildTrendChart({ period, usage }: Report): ColumnChart | false {
  const length = period ? Math.min(countDays(period), MOST_CHART_DAYS) : 0;
  if (!period || length < 2 || !usage.totals.cost_usd) return false;
  const unit = length <= MOST_CHART_COLUMNS ? "day" : length <= 7 * MOST_CHART_COLUMNS ? "week" : "month";
  const days = Array.from({ length }, (_, index) => addDays(period.to, index + 1 - length));
  const rows = Map.groupBy(usage.rows, ({ day }) => nameCalendarUnit(day, unit));
  const series = usage.worker_models.length > 0 ? ["main conversations", "subagents"] : ["main conversations"];
  const columns = [...new Set(days.map((day) => nameCalendarUnit(day, unit)))].map((label) => {
    const levels = Map.groupBy(rows.get(label) ?? [], ({ actor }) => Number(actor === "worker"));
    return { label, values: series.map((_, level) => totalOf(levels.get(level) ?? []).cost_usd ?? 0) };
  });
  return { kind: "columns", caption: `Cost by ${unit}`, series, columns };
}

export function buildSkippedNote({
  broken_rows: broken,
  unknown_rows: unknown,
  unreadable_files: files,
  unreadable_folders: folders,
}: SkippedRows): Text | false {
  const parts = [
    broken > 0 && plural(broken, "half-written or broken row"),
    unknown > 0 && plural(unknown, "row of an unknown kind", "rows of unknown kinds"),
    files > 0 && plural(files, "unreadable file"),
    folders > 0 && plural(folders, "unreadable folder"),
  ].filter(Boolean);
  return parts.length > 0 && text(`Skipped in the clients' logs: ${parts.join(", ")}.`, "note");
}

/** A row with no start time holds our own requests that belong to no conversation. */
function listConversations(rows: (BreakdownRow & { id?: string })[], report: Report, root: string): Block[] {
  const { amounts, weigh } = chooseAmounts(report);
  const items = rows.map((row) => {
    const {
      conversation = "",
      id = conversation,
      session_id,
      title,
      started,
      started_at,
      client,
      project,
      branch,
    } = row;
    const facts = [
      showMinute(started_at),
      client,
      project !== root && project && abbreviatePath(project, root),
      branch && `on ${branch}`,
      plural(row.requests, "request"),
    ];
    return {
      label: started ? [abbreviateId({ id, session_id }), title].filter(Boolean).join("  ") : id,
      values: amounts.map(([, cell]) => cell(row)),
      share: weigh(row) ?? 0,
      lines: started ? [facts.filter(Boolean).join(", ")] : [],
    };
  });
  const advice = "To explain one, and see how to resume it: token-optimizer report --conversation ID";
  return [{ kind: "ranking", items }, text(advice, "note")];
}

/** Makes a table of spend, with each row's cost and share after its first column. */
function buildSpendTable<Row extends Spend>(rows: Row[], columns: Column<Row>[], report: Report): Table {
  const { amounts, weigh } = chooseAmounts(report);
  const all = columns.toSpliced(1, 0, ...amounts);
  return {
    kind: "table",
    titles: all.map(([title]) => title),
    rows: rows.map((row) => all.map(([, cell]) => cell(row))),
    bars: rows.map((row) => ({ from: 0, to: weigh(row) ?? 0 })),
  };
}

/** A row's cost and its share of the bill. With no price at all, tokens take the place of cost. */
export function chooseAmounts({ usage }: Report): { amounts: Column<Spend>[]; weigh(spend: Spend): number | null } {
  const total = totalOf(usage.rows);
  const isPriced = total.cost_usd !== null;
  const weigh = (spend: Spend): number | null => (isPriced ? spend.cost_usd : sumSpendTokens(spend));
  const share = (row: Spend): number | null => (weigh(row) === null ? null : Number(weigh(row)) / (weigh(total) || 1));
  const amounts: Column<Spend>[] = [
    isPriced ? [">cost", showCost] : [">tokens", (row) => measured(sumSpendTokens(row))],
    [">share", (row) => measured(share(row), percent)],
  ];
  return { amounts, weigh };
}

function describeSize({ from_tokens: from, below_tokens: below }: ContextSizeSpend): string {
  if (from === null) return "not logged";
  if (below === null) return `${from / 1000}k or more`;
  return from === 0 ? `under ${below / 1000}k` : `${from / 1000}k to ${below / 1000}k`;
}

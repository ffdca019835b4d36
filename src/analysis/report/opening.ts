/** The top of a report: the bill, how it changed, and what caused it. */

import { CLIENTS } from "../../clients/table.ts";
import { estimated, estimatedShare, estimatedUsd, type Figure, measured } from "../../core/figure.ts";
import { findStandIns } from "../../core/prices.ts";
import { CONFIG_FILE } from "../../core/project.ts";
import { findUserPlaces } from "../../core/user-scope.ts";
import type { Cause } from "../../ledger/causes.ts";
import { type Spend, totalOf } from "../../ledger/spend.ts";
import { dollars, grouped, percent } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural, relativeTo } from "../../lib/text.ts";
import { type Figures, type Ranking, type Section, text } from "../../view/page.ts";
import { describePrices } from "../ledger.ts";
import { findCauseWords, findPartWords } from "./cause-words.ts";
import { sumSpendTokens } from "./conversations.ts";
import type { Period, PeriodChange } from "./period.ts";
import type { Report } from "./report.ts";

const PARTS_IN_A_LINE = 4;
/** Parts below this share of the bill are only in the JSON. */
const SMALLEST_PART = 0.002;
/** A cause below this share of the bill is shown without its parts. */
const SMALLEST_DETAILED_CAUSE = 0.03;
const LONGEST_PATH = 40;
/** The parts of the prefix whose names are the user's own, and what one of each is called. */
const OWN_PREFIX_PARTS = new Map([
  ["instructions", ""],
  ["skill", "skill "],
  ["agent", "agent "],
  ["mcp_server", "MCP server "],
]);

/** Paths under `root` are shown relative to it. */
export function buildOpeningSections(report: Report, root: string): Section[] {
  return [buildBillSection(report), ...buildCausesSections(report, root)];
}

/** Makes the section with the bill's totals. `figures` are shown after them. */
export function buildBillSection(report: Report, figures: Figures["items"] = []): Section {
  const { usage, period, change } = report;
  const title = period ? `The bill, ${describePeriod(period)}` : "The bill";
  if (usage.rows.length === 0) {
    const why =
      usage.basis === "measured"
        ? "The clients' logs have no request in this scope. For every repository, pass --all-projects."
        : `Usage is unavailable: no log of ${nameLoggingClients()} was found.`;
    return { title, blocks: [text(why), figures.length > 0 && { kind: "figures", items: figures }] };
  }
  const total = totalOf(usage.rows);
  const prices = describePrices(report.prices_date, report.own_price_conversations);
  const without = total.unpriced_requests > 0 ? `without ${plural(total.unpriced_requests, "unpriced request")}, ` : "";
  const conversations = report.conversation_count ? ` in ${plural(report.conversation_count, "conversation")}` : "";
  const items = [
    {
      label: "Cost",
      value: showCost(total),
      note: total.cost_usd === null ? "no model has a price" : without + prices,
    },
    ...(change ? [describeChange(change, period)] : []),
    {
      label: "Requests",
      value: measured(total.requests),
      note: `${grouped(sumSpendTokens(total))} tokens${conversations}`,
    },
    ...figures,
  ];
  return {
    title,
    blocks: [
      { kind: "figures", items },
      total.cost_usd !== null && text("On a subscription, dollars stand for usage and are not what you pay.", "note"),
      ...listCostNotes(report),
      total.unpriced_requests > 0 &&
        text(
          `To add a price, put this in ${findUserPlaces(Bun.env).configPath}, or for one repository in its ${CONFIG_FILE}, in dollars per million tokens: prices: { MODEL: { input: N, output: N, cache_read: N, cache_write: N } }`,
        ),
    ],
  };
}

/** Says which part of the cost is estimated, and what it leaves out. */
export function listCostNotes({ usage }: Report): Section["blocks"] {
  const total = totalOf(usage.rows);
  const unpriced = usage.by_model.filter((row) => row.unpriced_requests > 0);
  const estimates = usage.estimated_tokens;
  const models = unpriced.map(
    (row) => `${row.model} (${percent(sumSpendTokens(row) / (sumSpendTokens(total) || 1))} of tokens)`,
  );
  return [
    ...usage.estimated_prices.map(({ model, priced_as, cost_usd }) =>
      text(
        `${estimatedUsd(cost_usd)} of this is estimated: ${model} has no published price. Unless you set one, it is priced as ${priced_as.join(", and later as ")}.`,
        "note",
      ),
    ),
    !!estimates &&
      text(
        `${plural(estimates.requests, "request")}${estimates.cost_usd === null ? "" : ` (${estimatedUsd(estimates.cost_usd)})`} ${estimates.requests === 1 ? "has" : "have"} estimated tokens, because the client did not log a subagent's output or a ping's input.`,
        "note",
      ),
    ...usage.not_logged.map(({ note }) => text(note, "note")),
    models.length > 0 && text(`Unpriced, and left out of every cost: ${models.join(", ")}.`, "warning"),
  ];
}

function nameLoggingClients(): string {
  const names = CLIENTS.flatMap(({ name, load }) => (load.logs ? name : []));
  return `${names.slice(0, -1).join(", ")} or ${names.at(-1)}`;
}

/** Makes the sections on what caused the bill, or none if there are no causes. */
export function buildCausesSections({ causes = [], usage }: Report, root: string): Section[] {
  const exception = usage.estimated_tokens || usage.estimated_prices.length > 0 ? ", except as noted" : "";
  const note = text(
    `The total is measured${exception}. Its split is estimated (~) from the size of each text.`,
    "note",
  );
  return causes.length > 0 ? [{ title: "What caused it", blocks: [rankCauses(causes, root), note] }] : [];
}

export function rankCauses(causes: Cause[], root: string): Ranking {
  const items = causes.map((cause) => ({
    label: findCauseWords(cause.id).title,
    values: [...(cause.cost_usd === null ? [] : [estimatedUsd(cause.cost_usd)]), estimatedShare(cause.share)],
    share: cause.share,
    lines: cause.share < SMALLEST_DETAILED_CAUSE ? [] : describeParts(cause, root),
  }));
  return { kind: "ranking", items };
}

/** A total that leaves out unpriced requests ends in a plus. A model with no published price has an estimate. */
export function showCost({
  cost_usd,
  unpriced_requests,
  model,
}: Pick<Spend, "cost_usd" | "unpriced_requests"> & { model?: string }): Figure {
  return (model && findStandIns(model) ? estimated : measured)(cost_usd, dollars, unpriced_requests > 0);
}

export function showChange(share: number | undefined): Figure {
  return measured(share, (value) => `${value < 0 ? "down" : "up"} ${percent(Math.abs(value))}`);
}

/** Dollars, or the share of the bill where nothing has a price. */
export function showAmount({ cost_usd, share }: Pick<Cause, "cost_usd" | "share">): Figure {
  return cost_usd === null ? estimatedShare(share) : estimatedUsd(cost_usd);
}

/** A long path keeps only its last two names. */
export function abbreviatePath(path: string, root: string): string {
  const relative = relativeTo(root, path);
  const names = relative.split(/[\\/]/);
  return relative.length > LONGEST_PATH && names.length > 2 ? `…/${names.slice(-2).join("/")}` : relative;
}

export function describePeriod({ from, to }: Period): string {
  return from === to ? from : `${from} to ${to}`;
}

export function describeChange(
  { days, current, previous, share }: PeriodChange,
  period?: Period,
): Figures["items"][number] {
  const isWhole = current.from === period?.from;
  const before = `${showCost(previous)} in the ${plural(days, "day")} before`;
  const use = `${plural(current.days_of_use, "day")} of use against ${previous.days_of_use}`;
  return {
    label: isWhole ? "Change" : `Last ${days} days`,
    value: showChange(share),
    note: `${isWhole ? "" : `${showCost(current)}, `}from ${before}; ${use}`,
  };
}

function describeParts({ id, parts }: Cause, root: string): string[] {
  if (id === "tool_results") {
    const names = parts.flatMap((tool) => tool.parts);
    const isFile = (name: Cause): boolean => /[\\/]/.test(name.id);
    // Clients spell the same tool in different letter case.
    const spell = (tool: Cause): string =>
      parts.find((one) => one.id.toLowerCase() === tool.id.toLowerCase())?.id ?? "";
    return [
      ...listLargest(
        "by tool: ",
        parts.map((tool) => ({ ...tool, id: spell(tool) })),
      ),
      ...listLargest(
        "by program or subagent: ",
        names.filter((name) => !isFile(name)),
      ),
      ...listLargest("by file: ", names.filter(isFile), (path) => abbreviatePath(path, root)),
    ];
  }
  const own = (id === "prefix" ? parts : []).flatMap((part) => {
    const kind = OWN_PREFIX_PARTS.get(part.id);
    return kind === undefined ? [] : part.parts.map((one) => ({ ...one, id: kind + abbreviatePath(one.id, root) }));
  });
  if (id === "output" && parts.length === 1) return [];
  return [
    ...listLargest("", parts, (part) => findPartWords(id, part) ?? part),
    ...listLargest("largest of yours: ", own),
  ];
}

/**
 * Lists the largest parts in at most one line. Parts with the same id, such as a file that two tools read, are added
 * up.
 */
function listLargest(lead: string, parts: Cause[], name = (id: string): string => id): string[] {
  const largest = [...Map.groupBy(parts, ({ id }) => id)]
    .map(([id, same]) => ({
      id,
      share: sum(same.map(({ share }) => share)),
      cost_usd: same[0]?.cost_usd === null ? null : sum(same.map(({ cost_usd }) => cost_usd ?? 0)),
    }))
    .filter(({ share }) => share >= SMALLEST_PART)
    .sort((a, b) => b.share - a.share)
    .slice(0, PARTS_IN_A_LINE);
  return largest.length > 0 ? [lead + largest.map((part) => `${name(part.id)} ${showAmount(part)}`).join(", ")] : [];
}

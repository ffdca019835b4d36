/** One conversation, in words, tables and a chart. */
import { CLIENTS } from "../../clients/table.ts";
import { estimated, estimatedShare, estimatedUsd, measured } from "../../core/figure.ts";
import { findStandIns } from "../../core/prices.ts";
import { totalOf } from "../../ledger/spend.ts";
import { grouped } from "../../lib/format.ts";
import { sum } from "../../lib/statistics.ts";
import { plural } from "../../lib/text.ts";
import { type Block, type ContextMark, type Page, type Section, text } from "../../view/page.ts";
import { describePrices } from "../ledger.ts";
import { findPartWords } from "../report/cause-words.ts";
import { showMinute, sumSpendTokens } from "../report/conversations.ts";
import { abbreviatePath, rankCauses, showAmount, showCost } from "../report/opening.ts";
import type { ContextPoint } from "./explain.ts";
import type { ConversationReport } from "./report.ts";

const MOST_SUBAGENTS = 5;
const TOOLS_IN_A_LINE = 3;

/** Paths under the conversation's project are shown relative to it. */
export function buildConversationPage(report: ConversationReport): Page {
  const root = report.project ?? "";
  const client = CLIENTS.find(({ id }) => id === report.client)?.name ?? report.client;
  const sections = [
    buildSummarySection(report),
    buildContextSection(report),
    report.causes.length > 0 && { title: "What caused it", blocks: [rankCauses(report.causes, root)] },
    buildTurnsSection(report),
    buildResultsSection(report, root),
    buildSubagentsSection(report),
    report.cost_usd ? buildPlanSection(report) : false,
  ];
  return {
    title: `${client} conversation`,
    subtitle: report.title ?? report.session_id ?? report.id,
    sections: sections.filter((section) => typeof section === "object"),
  };
}

function buildSummarySection(report: ConversationReport): Section {
  const { started_at, ended_at, requests, by_model: models, resume_command: resume } = report;
  const place = [report.project && `in ${report.project}`, report.branch && `on ${report.branch}`].filter(Boolean);
  const [start, end] = [showMinute(started_at), showMinute(ended_at)];
  const unpriced = models.filter((row) => row.unpriced_requests > 0).map(({ model }) => model);
  const guessed = models.filter((row) => row.cost_usd && findStandIns(row.model)).map(({ model }) => model);
  const prices = report.has_own_prices
    ? "at your own or your organisation's prices"
    : describePrices(report.prices_date, 0);
  const figures: Block = {
    kind: "figures",
    items: [
      { label: "Cost", value: showCost(report), note: report.cost_usd === null ? "no model has a price" : prices },
      { label: "Requests", value: measured(requests), note: `${grouped(sumSpendTokens(report))} tokens` },
    ],
  };
  return {
    title: requests === 0 ? "No request" : describeSpan(start, end),
    blocks: [
      requests === 0 ? text("Usage is unavailable: its log has no request of its own.") : figures,
      text([report.session_id ?? report.id, ...place].join(" ")),
      models.length > 0 && text(`By model: ${models.map((row) => `${row.model} ${showCost(row)}`).join(", ")}`),
      !!report.cost_usd && text("On a subscription, dollars stand for usage and are not what you pay.", "note"),
      unpriced.length > 0 && text(`Unpriced, and left out of every cost: ${unpriced.join(", ")}.`, "warning"),
      guessed.length > 0 && text(`Priced by estimate, for want of a published price: ${guessed.join(", ")}.`, "note"),
      report.estimated_requests > 0 &&
        text(
          `Some tokens of ${plural(report.estimated_requests, "request")} are estimated, as the client did not log them.`,
          "note",
        ),
      resume !== undefined && text("To resume it, run:"),
      resume !== undefined && text(resume, "command"),
    ],
  };
}

/** Describes a span of time. If it ends on the day that it starts, the end is shown without its date. */
function describeSpan(start: string, end: string): string {
  const [day] = start.split(" ");
  return start === end ? start : `${start} to ${end.replace(`${day} `, "")}`;
}

function buildContextSection({ context, requests }: ConversationReport): Section | false {
  const title = "Its context over time";
  if (context.length === 0)
    return (
      requests > 0 && {
        title,
        blocks: [text("Unavailable: the log does not give the main conversation's requests one by one.")],
      }
    );
  const points = context.map((point) => ({
    label: showMinute(point.time),
    tokens: point.tokens,
    marks: listMarks(point),
  }));
  const peak = context.reduce((most, { tokens }) => Math.max(most, tokens), 0);
  const count = (mark: ContextMark): number => points.filter(({ marks }) => marks.includes(mark)).length;
  const misses = context.flatMap(({ miss }) => miss ?? []);
  const reasons = Array.from(
    Map.groupBy(misses, ({ reason }) => reason),
    ([reason, same]) => {
      const cost =
        same[0]?.cost_usd === null ? "" : `, ${estimatedUsd(sum(same.map(({ cost_usd }) => cost_usd ?? 0)))} extra`;
      return `${findPartWords("cache_misses", reason)} (${same.length}${cost})`;
    },
  );
  return {
    title,
    blocks: [
      {
        kind: "context",
        caption: `Tokens sent by each of the main conversation's ${plural(context.length, "request")}`,
        points,
      },
      text(
        `It peaked at ${grouped(peak)} tokens, and had ${plural(count("compaction"), "compaction")}, ${plural(count("pause"), "pause")} of over 5 minutes and ${plural(misses.length, "cache miss", "cache misses")}${reasons.length > 0 ? `: ${reasons.join(", ")}` : ""}.`,
      ),
    ],
  };
}

function listMarks({ compaction, pause_minutes, miss }: ContextPoint): ContextMark[] {
  const marks = [
    compaction && "compaction",
    pause_minutes !== undefined && "pause",
    miss !== undefined && "miss",
  ] as const;
  return marks.filter((mark) => mark !== false);
}

function buildTurnsSection({ dearest_turns: turns, turn_count: count }: ConversationReport): Section | false {
  const rows = turns.map((turn) => [
    `${turn.turn}`,
    showCost(turn),
    showMinute(turn.started_at),
    measured(turn.requests),
    turn.tools
      .slice(0, TOOLS_IN_A_LINE)
      .map(({ tool, calls }) => `${tool} ×${calls}`)
      .join(", "),
  ]);
  const titles = [">turn", ">cost", "started", ">requests", "most called"];
  return count > 1 && { title: `Dearest of its ${count} turns`, blocks: [{ kind: "table", titles, rows }] };
}

function buildResultsSection({ dearest_tool_results: results }: ConversationReport, root: string): Section | false {
  const items = results.map((result) => {
    const { tool, name, actor, time, tokens, requests, share } = result;
    const facts = [
      `${estimated(tokens)} tokens`,
      requests !== undefined && `sent ${plural(requests, "time")}`,
      time && `from ${showMinute(time)}`,
      actor === "worker" && "in a subagent",
    ];
    const label = name ? `${tool} ${abbreviatePath(name, root)}` : tool;
    return { label, values: [showAmount(result)], share, lines: [facts.filter(Boolean).join(", ")] };
  });
  return items.length > 0 && { title: "Dearest tool results", blocks: [{ kind: "ranking", items }] };
}

function buildSubagentsSection({ subagents }: ConversationReport): Section | false {
  const rows = subagents
    .slice(0, MOST_SUBAGENTS)
    .map((one) => [
      one.agent ?? "unnamed",
      showCost(one),
      showMinute(one.started_at),
      measured(one.requests),
      one.models.join(", "),
    ]);
  const more = subagents.length - rows.length;
  return (
    subagents.length > 0 && {
      title: `${plural(subagents.length, "subagent")}, ${showCost(totalOf(subagents))} in all`,
      blocks: [
        { kind: "table", titles: ["agent", ">cost", "started", ">requests", "model"], rows },
        more > 0 && text(`${plural(more, "more is", "more are")} in --json.`, "note"),
      ],
    }
  );
}

function buildPlanSection({ plan }: ConversationReport): Section {
  const title = "What the plan would have saved";
  if (!plan) {
    const lead = "Unavailable: no recent forecast has a plan for this conversation. To look for one, run:";
    return { title, blocks: [text(lead), text("token-optimizer forecast --all-projects", "command")] };
  }
  if (plan.changes.length === 0)
    return { title, blocks: [text(`Nothing: the forecast of ${plan.day} found no change worth making for it.`)] };
  const { saving_usd: saving } = plan;
  const amount = `${estimatedUsd(Math.abs(saving))} (${estimatedShare(Math.abs(saving) / (plan.baseline_usd || 1))})`;
  return {
    title,
    blocks: [
      text(`The plan of ${plan.day} would have ${saving < 0 ? "added" : "saved"} ${amount} here.`, "verdict"),
      text(
        `That is against ${estimatedUsd(plan.baseline_usd)}, its cost on the installed client with your present settings.`,
        "note",
      ),
      {
        kind: "table",
        titles: [">saves", "change"],
        rows: plan.changes.map((one) => [estimatedUsd(one.saving_usd), one.change]),
      },
      plan.command !== undefined && text("To apply the plan, run this. It asks before any change:"),
      plan.command !== undefined && text(plan.command, "command"),
    ],
  };
}

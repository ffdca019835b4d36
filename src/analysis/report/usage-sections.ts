/** The part of a report that comes from the clients' own logs. */
import { measured } from "../../core/figure.ts";
import type { SkippedRows } from "../../ledger/read.ts";
import { type Dimension, type Spend, type SpendRow, spendBy } from "../../ledger/spend.ts";
import { dollars } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { type Columns, type Section, type Table, type Text, text } from "../../view/page.ts";
import type { Report } from "./report.ts";

const ACTORS = ["parent", "worker"];
const CHART_DAYS = 120;

export function usageSections({ usage }: Report): Section[] {
  const { rows, skipped, by_model: models, worker_models: workers } = usage;
  const notes = [
    skipped && skippedNote(skipped),
    Boolean(skipped?.conversations_without_usage) &&
      text(
        `Usage is unavailable for ${plural(skipped?.conversations_without_usage ?? 0, "conversation")} whose log has none.`,
        "note",
      ),
  ];
  if (rows.length === 0) {
    const why =
      usage.basis === "measured"
        ? "The clients' logs have no request in this scope. For every repository, pass --all-projects."
        : "Usage is unavailable: no log of Claude Code, Copilot CLI or Codex was found.";
    return [{ title: "Usage", blocks: [text(why), ...notes] }];
  }

  const unpriced = models.filter((row) => row.unpriced_requests > 0).map(({ model }) => model);
  const section: Section = {
    title: "Usage, measured",
    blocks: [
      dayChart(rows),
      { ...spendTable("day", usage.by_day), brief: 14 },
      spendTable("client", [...usage.by_client, { client: "total", ...(usage.totals as Spend) }]),
      spendTable(
        "model",
        models.toSorted((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0)),
      ),
      spendTable("actor", usage.by_actor),
      unpriced.length > 0 &&
        text(`Unpriced, and left out of every cost: ${unpriced.join(", ")}. Set prices in the config.`, "warning"),
      ...notes,
    ],
  };
  return workers.length > 0 ? [section, workersSection(workers)] : [section];
}

export function skippedNote({
  broken_rows: broken,
  unknown_rows: unknown,
  unreadable_files: files,
}: SkippedRows): Text | false {
  const parts = [
    broken > 0 && plural(broken, "half-written or broken row"),
    unknown > 0 && plural(unknown, "row of an unknown kind", "rows of unknown kinds"),
    files > 0 && plural(files, "unreadable file"),
  ].filter(Boolean);
  return parts.length > 0 && text(`Skipped in the clients' logs: ${parts.join(", ")}.`, "note");
}

function spendTable<D extends Dimension>(dimension: D, rows: (Pick<SpendRow, D> & Spend)[]): Table {
  return {
    kind: "table",
    titles: [dimension, ">requests", ">input", ">cache write", ">cache read", ">output", ">cost"],
    rows: rows.map((row) => [
      row[dimension],
      ...[row.requests, row.input_tokens, row.cache_write_tokens, row.cache_read_tokens, row.output_tokens].map(
        (count) => measured(count),
      ),
      measured(row.cost_usd, dollars, row.unpriced_requests > 0),
    ]),
    bars: rows.map(({ cost_usd }) => ({ from: 0, to: cost_usd ?? 0 })),
  };
}

/** The last days that cost anything. */
function dayChart(rows: SpendRow[]): Columns | false {
  const days = Map.groupBy(
    spendBy(rows, "day", "actor").filter(({ cost_usd }) => cost_usd),
    ({ day }) => day,
  );
  const columns = [...days].slice(-CHART_DAYS).map(([label, own]) => ({
    label,
    values: ACTORS.map((actor) => own.find((row) => row.actor === actor)?.cost_usd ?? 0),
  }));
  return columns.length > 0 && { kind: "columns", series: ACTORS, columns };
}

function workersSection(workers: Report["usage"]["worker_models"]): Section {
  return {
    title: "Worker models observed",
    blocks: [
      {
        kind: "table",
        titles: ["client", "agent", "observed", "requested", ">requests"],
        rows: workers.map(({ client, agent = measured(undefined), model, requested = "-", requests }) => [
          client,
          agent,
          model,
          requested,
          measured(requests),
        ]),
      },
      ...workers
        .filter(({ mismatch }) => mismatch)
        .map(({ agent, model, requested }) =>
          text(
            `MISMATCH: ${agent} ran on ${model}, not on the requested ${requested}. Run: token-optimizer doctor`,
            "warning",
          ),
        ),
    ],
  };
}

/** The report's data. Text, JSON and HTML are renderings of it. */
import type { Cause } from "../../ledger/causes.ts";
import { type Spend, type SpendRow, spendBy, totalOf } from "../../ledger/spend.ts";
import type { Details } from "./gather.ts";
import { compareGroups, type Proof } from "./proof.ts";
import type { Reporters, Summary } from "./summary.ts";

type By<D extends keyof SpendRow> = (Pick<SpendRow, D> & Spend)[];

/** Each lever adds fields of its own to these. */
export interface Report {
  scope: string;
  prices_date: string;
  /** Conversations at their repository's own prices. */
  own_price_conversations: number;
  decisions: Record<string, number>;
  skipped_lines: number;
  /** Undefined for merged exports, which do not have them. */
  causes: Cause[] | undefined;
  usage: {
    basis: "measured" | "unavailable";
    totals: Spend | Record<keyof Spend, null>;
    by_day: By<"day">;
    by_client: By<"client">;
    by_model: By<"model">;
    by_actor: By<"actor">;
    rows: SpendRow[];
    worker_models: Details["workers"];
    skipped: Details["skipped"] | undefined;
  };
  /** Undefined where no conversation has been held out. */
  holdout: Proof | undefined;
}

interface Extras {
  scope: string;
  details?: Details;
  /** The config asks for a holdout. */
  holdsOut?: boolean;
}

const UNKNOWN_TOTALS = Object.fromEntries(Object.keys(totalOf([])).map((key) => [key, null])) as Record<
  keyof Spend,
  null
>;

export function reportOf(summary: Summary, reporters: Reporters, { scope, details, holdsOut }: Extras): Report {
  const { decisions, spend, groups } = summary;
  const rows = spend ?? [];
  const totals = spend ? totalOf(rows) : UNKNOWN_TOTALS;
  const fields = Object.entries(reporters).map(([id, reporter]) => reporter.describe(summary, details?.levers[id]));

  return {
    scope,
    prices_date: summary.prices_dates.join(", "),
    own_price_conversations: summary.own_price_conversations ?? 0,
    decisions,
    skipped_lines: details?.skipped_lines ?? 0,
    causes: details?.causes,
    usage: {
      basis: spend ? "measured" : "unavailable",
      totals,
      by_day: spendBy(rows, "day"),
      by_client: spendBy(rows, "client"),
      by_model: spendBy(rows, "model"),
      by_actor: spendBy(rows, "actor"),
      rows,
      worker_models: details?.workers ?? workersIn(rows),
      skipped: details?.skipped,
    },
    ...Object.assign({}, ...fields),
    holdout: holdsOut || groups.gated.length + groups.holdout.length > 0 ? compareGroups(groups) : undefined,
  };
}

/** An export names no agent. */
function workersIn(rows: SpendRow[]): Details["workers"] {
  const workers = spendBy(
    rows.filter(({ actor }) => actor === "worker"),
    "client",
    "model",
  );
  return workers.map(({ client, model, requests }) => ({
    client,
    agent: undefined,
    model,
    requests,
    requested: undefined,
    mismatch: false,
  }));
}

/** The report's data. Text, JSON and HTML are renderings of it. */
import type { ArmsReport } from "../../benchmark/arms-report.ts";
import { type Spend, type SpendRow, spendBy, totalOf } from "../../ledger/spend.ts";
import { type Balance, netOf } from "../../levers/read-gate/held.ts";
import { type Routes, routesOf } from "../../levers/router/report.ts";
import type { Details } from "./gather.ts";
import { compareGroups, type Proof } from "./proof.ts";
import type { Summary } from "./summary.ts";

type By<D extends keyof SpendRow> = (Pick<SpendRow, D> & Spend)[];

export interface Report extends Pick<Details, "files" | "skipped_lines"> {
  scope: string;
  prices_date: string;
  /** Conversations at their repository's own prices. */
  own_price_conversations: number;
  decisions: Record<string, number>;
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
  held_back: {
    count: number;
    /** Those that were found in a transcript. `followed_by` and `reads` are about these. */
    traced: number;
    followed_by: Record<string, number>;
    reads: { path: string; time: string; followed_by: string[]; net_saving_usd: number | undefined }[];
  };
  net_saving: {
    basis: "estimated" | "unavailable";
    /** The held-back reads that it covers. */
    reads: number;
    usd?: number;
    share_of_bill?: number;
    balance_usd?: Balance;
  };
  /** Undefined where no conversation has been held out. */
  holdout: Proof | undefined;
  /** Undefined where nothing was routed. */
  routing: Routes | undefined;
  benchmark: ArmsReport | undefined;
}

interface Extras {
  scope: string;
  details?: Details;
  /** The config asks for a holdout. */
  holdsOut?: boolean;
  benchmark?: ArmsReport;
}

const UNKNOWN_TOTALS = Object.fromEntries(Object.keys(totalOf([])).map((key) => [key, null])) as Record<
  keyof Spend,
  null
>;

export function reportOf(summary: Summary, { scope, details, holdsOut, benchmark }: Extras): Report {
  const { decisions, spend, groups, balance, priced } = summary;
  const rows = spend ?? [];
  const totals = spend ? totalOf(rows) : UNKNOWN_TOTALS;
  const count = (decisions.redirect ?? 0) + (decisions.outline ?? 0);
  const usd = netOf(balance);

  return {
    scope,
    prices_date: summary.prices_dates.join(", "),
    own_price_conversations: summary.own_price_conversations ?? 0,
    decisions,
    files: details?.files ?? [],
    skipped_lines: details?.skipped_lines ?? 0,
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
    held_back: {
      count,
      traced: summary.traced,
      followed_by: summary.followed_by,
      reads: (details?.holds ?? []).map(({ path, time, followed_by, balance: own }) => ({
        path,
        time: new Date(time).toISOString(),
        followed_by,
        net_saving_usd: own && netOf(own),
      })),
    },
    net_saving:
      priced > 0
        ? {
            basis: "estimated",
            reads: priced,
            usd,
            share_of_bill: totals.cost_usd ? usd / totals.cost_usd : undefined,
            balance_usd: balance,
          }
        : { basis: "unavailable", reads: 0, usd: undefined, share_of_bill: undefined },
    holdout: holdsOut || groups.gated.length + groups.holdout.length > 0 ? compareGroups(groups) : undefined,
    routing: routesOf(decisions, rows),
    benchmark,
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

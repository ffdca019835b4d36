/** The report's data. Text, JSON, CSV and HTML are renderings of it. */
import { CLIENTS } from "../../clients/table.ts";
import { findStandIns } from "../../core/prices.ts";
import type { Cause } from "../../ledger/causes.ts";
import { type Spend, type SpendRow, spendBy, totalOf } from "../../ledger/spend.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import type { AppliedRow } from "../applied/check.ts";
import type { Headline } from "../forecast/headline.ts";
import { unpackGroups } from "../holdout/groups.ts";
import type { Proof } from "../holdout/proof.ts";
import { compareGroups } from "../holdout/proof.ts";
import { type Breakdown, breakDown, type Grouping } from "./breakdown.ts";
import { type ContextSizeSpend, type ConversationSpend, compareSpend, DEAREST_CONVERSATIONS } from "./conversations.ts";
import { mergeCauses } from "./exported-causes.ts";
import type { Details } from "./gather.ts";
import { compareRecentDays, compareWithBefore, findLoggedPeriod, type Period, type PeriodChange } from "./period.ts";
import { listPeople, type PersonSpend, type Reporters, type ReportSummary } from "./summary.ts";

type By<D extends keyof SpendRow> = (Pick<SpendRow, D> & Spend)[];

/** The report's shared fields. Each lever adds fields of its own. */
export interface Report {
  scope: string;
  /** Undefined where no request has a date and none was asked for. */
  period: Period | undefined;
  change: PeriodChange | undefined;
  prices_date: string;
  /** How many conversations are priced at their repository's own prices. */
  own_price_conversations: number;
  decisions: Record<string, number>;
  skipped_lines: number;
  /** Undefined for merged exports of which none has causes. */
  causes: Cause[] | undefined;
  /** This field and the next two are undefined for merged exports. */
  context_sizes: ContextSizeSpend[] | undefined;
  conversation_count: number | undefined;
  dearest_conversations: ConversationSpend[] | undefined;
  /** What `--by` asked for. */
  breakdown: Breakdown | undefined;
  /** What the latest forecast found, if it is recent and nothing has been applied or undone since. */
  last_plan: Headline | undefined;
  next_command: string;
  usage: {
    basis: "measured" | "unavailable";
    totals: Spend | Record<keyof Spend, null>;
    by_day: By<"day">;
    by_client: By<"client">;
    by_model: By<"model">;
    by_actor: By<"actor">;
    /** The models with no published price, whose part of every cost is estimated from other models' prices. */
    estimated_prices: { model: string; priced_as: string[]; cost_usd: number }[];
    /** The requests of which some tokens are our estimate, because the client did not log them. Undefined if there are none. */
    estimated_tokens: Spend | undefined;
    /** For the clients that have rows, what they are billed for and do not log. No figure includes it. */
    not_logged: { client: string; note: string }[];
    rows: SpendRow[];
    worker_models: Details["workers"];
    skipped: Details["skipped"] | undefined;
  };
  /** The levers that `optimize` has applied. Undefined for merged exports. */
  applied: AppliedRow[] | undefined;
  /** Undefined where no conversation has been held out. */
  holdout: Proof | undefined;
}

interface Extras {
  scope: string;
  details?: Details;
  /** The config asks for a holdout. */
  holdsOut?: boolean;
  by?: Grouping;
  headline?: Headline;
  isOneRepository?: boolean;
  /** The files and folders that followed `--merge`. */
  mergedPaths?: string[];
  /** The spend by person, which replaces the summary's own labels. */
  people?: PersonSpend[];
}

const UNKNOWN_TOTALS = Object.fromEntries(Object.keys(totalOf([])).map((key) => [key, null])) as Record<
  keyof Spend,
  null
>;

export function buildReport(summary: ReportSummary, reporters: Reporters, extras: Extras): Report {
  const { scope, details, holdsOut, by, people = listPeople(summary) } = extras;
  const { decisions, spend } = summary;
  const members = unpackGroups([summary]);
  const rows = spend ?? [];
  const totals = spend ? totalOf(rows) : UNKNOWN_TOTALS;
  const fields = Object.entries(reporters).map(([id, reporter]) => reporter.describe(summary, details?.levers[id]));
  const chosen = details?.chosenPeriod;
  const period = chosen ?? findLoggedPeriod(rows);

  return {
    scope,
    period,
    change: chosen
      ? compareWithBefore([...details.spendBefore, ...rows], chosen)
      : period && compareRecentDays(rows, period),
    prices_date: summary.prices_dates.join(", "),
    own_price_conversations: summary.own_price_conversations ?? 0,
    decisions,
    skipped_lines: details?.skipped_lines ?? 0,
    causes: details?.causes ?? mergeCauses([summary]),
    context_sizes: details?.sizes,
    conversation_count: details?.conversations.length,
    dearest_conversations: details?.conversations.slice(0, DEAREST_CONVERSATIONS),
    breakdown: by && breakDown(by, { ...details, rows, people }),
    last_plan: extras.headline,
    next_command: chooseNextCommand(extras),
    usage: {
      basis: spend ? "measured" : "unavailable",
      totals,
      by_day: spendBy(rows, "day"),
      by_client: spendBy(rows, "client"),
      by_model: spendBy(rows, "model"),
      by_actor: spendBy(rows, "actor"),
      estimated_prices: listEstimatedPrices(rows),
      estimated_tokens: summary.estimated_tokens,
      not_logged: listUnloggedSpend(rows),
      rows,
      worker_models: details?.workers ?? listWorkersInSpend(rows),
      skipped: details?.skipped,
    },
    ...Object.assign({}, ...fields),
    applied: details?.applied,
    holdout: holdsOut || members.length > 0 ? compareGroups(members) : undefined,
  };
}

function chooseNextCommand({ details, headline, isOneRepository, mergedPaths }: Extras): string {
  if (headline?.command) return headline.command;
  if (details?.applied?.length) return "token-optimizer status";
  if (mergedPaths) return spellCommand(["token-optimizer", "forecast", "--merge", ...mergedPaths]);
  return `token-optimizer forecast${isOneRepository ? "" : " --all-projects"}${headline ? " --verbose" : ""}`;
}

function listUnloggedSpend(rows: SpendRow[]): Report["usage"]["not_logged"] {
  return CLIENTS.flatMap(({ id, name, unlogged }) =>
    unlogged && rows.some(({ client }) => client === id)
      ? { client: id, note: `${name} does not log ${unlogged}.` }
      : [],
  );
}

function listEstimatedPrices(rows: SpendRow[]): Report["usage"]["estimated_prices"] {
  return spendBy(rows, "model").flatMap(({ model, cost_usd }) => {
    const standIns = findStandIns(model);
    return standIns && cost_usd ? [{ model, priced_as: standIns, cost_usd }] : [];
  });
}

/** Derives the workers' rows from spend alone, for exports, which name no agent. */
function listWorkersInSpend(rows: SpendRow[]): Details["workers"] {
  const workers = spendBy(
    rows.filter(({ actor }) => actor === "worker"),
    "client",
    "model",
  );
  return workers.sort(compareSpend).map((row) => ({ ...row, agent: undefined, requested: undefined, mismatch: false }));
}

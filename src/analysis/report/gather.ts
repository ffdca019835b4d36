/** Reads the clients' logs and ours, for one repository or for all. */
import { CLIENTS } from "../../clients/table.ts";
import { isSameModel } from "../../core/model-names.ts";
import { PRICES_DATE, plainId } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import type { Reporter } from "../../ledger/capabilities.ts";
import { type Cause, CauseTally } from "../../ledger/causes.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import type { LogScope, SkippedRows } from "../../ledger/read.ts";
import { mergeSpendRows, type Spend, type SpendRow, totalOf } from "../../ledger/spend.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import { type TotalRow, toSpendRow } from "../../ledger/totals.ts";
import type { Config } from "../../levers/table.ts";
import { findLocalTime } from "../../lib/local-time.ts";
import type { AppliedRow } from "../applied/check.ts";
import { checkSavings } from "../applied/check.ts";
import { addNames, type TitleChoice } from "../conversation/names.ts";
import { gatherEvidence } from "../evidence.ts";
import { gatherMembers, packGroups } from "../holdout/groups.ts";
import type { FolderSettings, OpenLedger } from "../ledger.ts";
import {
  type ContextSizeSpend,
  type ConversationSpend,
  compareSpend,
  DEAREST_CONVERSATIONS,
  describeConversation,
  sumByContextSize,
} from "./conversations.ts";
import { removeNames } from "./exported-causes.ts";
import { sumByHour } from "./hours.ts";
import { findChosenPeriod, findPeriodBefore, isWholeDays, type Period } from "./period.ts";
import { FORMAT, type Reporters, type ReportSummary } from "./summary.ts";

/** What only this machine's report has, because it names files and agents. */
export interface Details {
  causes: Cause[];
  /** The conversations, dearest first. Only those that are shown have their names. */
  conversations: ConversationSpend[];
  sizes: ContextSizeSpend[];
  /** What levers spent on requests that no client logs. */
  ownSpend: SpendRow[];
  /** The days that were asked for, and the spend of as many days before them. */
  chosenPeriod: Period | undefined;
  spendBefore: SpendRow[];
  workers: ObservedWorker[];
  byLever: Map<string, Spend> | undefined;
  byHour: Map<string, Spend> | undefined;
  skipped: SkippedRows & { conversations_without_usage: number };
  skipped_lines: number;
  applied: AppliedRow[];
  /** Each lever's details, by lever id. */
  levers: Record<string, unknown>;
}

export interface ObservedWorker extends Spend {
  client: string;
  agent: string | undefined;
  model: string;
  /** For our own worker: the config's model, and whether it ran on another. */
  requested: string | undefined;
  mismatch: boolean;
}

/** `by` is what the bill is to be divided by. */
export async function gatherReport(
  opened: OpenLedger,
  project: Project<Config>,
  scope: LogScope & TimeLimits,
  reporters: Reporters,
  by?: string,
  titles: TitleChoice = "none",
): Promise<{ summary: ReportSummary; details: Details }> {
  const { conversations, found, skipped, totals } = opened;
  const { evidence, ownRows } = await gatherEvidence(opened, project, scope, reporters, by);
  const { ledger, log } = evidence;
  const gathered = Object.entries(reporters).map(([id, reporter]) => ({ id, ...reporter.gather(evidence) }));
  const ownSpend = mergeSpendRows(ownRows);

  const causeTally = new CauseTally();
  causeTally.addOwnSpend(ownSpend);
  const sums = Array.from(totals.listWithin(conversations, scope), ([listed, own]) => {
    causeTally.add(own.causes);
    const { rows, isRepriced } = own;
    return rows.length > 0 ? { listed, rows, isRepriced, spend: describeConversation(listed, own) } : [];
  }).flat();
  const causes = causeTally.rank();
  const rows = sums.flatMap((one) => one.rows);
  const spend = mergeSpendRows(sums.flatMap((one) => one.rows.map((row) => toSpendRow(one.listed.client, row))));
  const estimated = totalOf(rows.filter(({ isEstimated }) => isEstimated));
  const summary: ReportSummary = {
    format: FORMAT,
    version: 1,
    prices_dates: [PRICES_DATE],
    own_price_conversations: sums.filter((one) => one.isRepriced).length,
    decisions: log.decisions,
    spend: found || ownSpend.length > 0 ? [...spend, ...ownSpend] : null,
    ...(estimated.requests > 0 && { estimated_tokens: estimated }),
    causes: removeNames(causes),
    ...Object.assign({}, ...gathered.map((one) => one.totals)),
    ...packGroups(gatherMembers(ledger, log, ownRows)),
  };
  const chosenPeriod = findChosenPeriod(scope);
  const ranked = sums.map((one) => one.spend).sort(compareSpend);
  const shown = ranked.slice(0, by === "conversation" ? undefined : DEAREST_CONVERSATIONS);
  const details = {
    causes,
    conversations: [...(await addNames(conversations, shown, titles)), ...ranked.slice(shown.length)],
    sizes: sumByContextSize(rows),
    ownSpend,
    chosenPeriod,
    spendBefore: chosenPeriod && isWholeDays(scope) ? sumDays(opened, findPeriodBefore(chosenPeriod)) : [],
    workers: mergeWorkers(
      sums.flatMap((one) => observeWorkers(one.listed, one.rows, opened, Object.values(reporters))),
    ),
    byLever: gathered.find(({ breakdown }) => breakdown)?.breakdown,
    byHour: by === "hour" ? sumByHour(conversations, scope) : undefined,
    skipped: { ...skipped, conversations_without_usage: ledger.filter(({ logsUsage }) => !logsUsage).length },
    skipped_lines: log.skipped_lines,
    applied: await checkSavings(opened, scope, log),
    levers: Object.fromEntries(gathered.map(({ id, details }) => [id, details])),
  };
  return { summary, details };
}

/** The spend of whole days. No conversation is loaded for it, since totals are kept by the day. */
export function sumDays({ listSince, totals }: OpenLedger, { from, to }: Period): SpendRow[] {
  // The start of 1970 stands in for any earlier day.
  const rows = listSince(Math.max(0, findLocalTime(from) || 0)).flatMap((listed) =>
    totals.find(listed).rows.flatMap((row) => (row.day >= from && row.day <= to ? toSpendRow(listed.client, row) : [])),
  );
  return mergeSpendRows(rows);
}

function observeWorkers(
  conversation: ListedConversation,
  rows: TotalRow[],
  { projectAt }: FolderSettings,
  reporters: Reporter<Config>[],
): ObservedWorker[] {
  const client = CLIENTS.find(({ id }) => id === conversation.client);
  return rows.flatMap((row) => {
    if (row.actor !== "worker" || !client) return [];
    const { agent, model, purpose } = row;
    const { config, configPath } = projectAt(conversation.cwd);
    // A worker's advisor or compaction can run on a model of the client's choice.
    const isOurs = configPath && (!purpose || purpose === "unitemised");
    const [requested] = isOurs ? reporters.flatMap((one) => one.findRequestedModel?.(agent, client, config) ?? []) : [];
    const mismatch = requested !== undefined && !isSameModel(requested, model);
    return { client: client.id, agent, model, ...totalOf([row]), requested, mismatch };
  });
}

function mergeWorkers(workers: ObservedWorker[]): ObservedWorker[] {
  const groups = Map.groupBy(workers, (one) => JSON.stringify([one.client, one.agent, one.model, one.requested]));
  return [...groups.values()]
    .flatMap((same) => (same[0] ? { ...same[0], model: plainId(same[0].model), ...totalOf(same) } : []))
    .sort((a, b) => Number(b.mismatch) - Number(a.mismatch) || compareSpend(a, b));
}

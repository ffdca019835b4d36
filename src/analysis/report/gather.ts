/** Reads the clients' logs and ours, for one repository or for all. */
import { CLIENTS } from "../../clients/table.ts";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import { listRequests } from "../../core/ledger.ts";
import { isSameModel } from "../../core/model-names.ts";
import { PRICES_DATE, plainId } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import type { Evidence, Reporter } from "../../ledger/capabilities.ts";
import type { Cause } from "../../ledger/causes.ts";
import { startCauses } from "../../ledger/causes.ts";
import type { ListedConversation } from "../../ledger/listing.ts";
import { loadConversation, loadOnDemand } from "../../ledger/listing.ts";
import type { LogScope, SkippedRows } from "../../ledger/read.ts";
import { listSpendRuns, mergeSpendRows, type Spend, type SpendRow, spendOf, totalOf } from "../../ledger/spend.ts";
import type { Config } from "../../levers/table.ts";
import { openUser } from "../../project/user.ts";
import { keepRepositoryLines, readDecisionLog } from "../../store/log-reader.ts";
import type { AppliedRow } from "../applied/check.ts";
import { checkAppliedLevers } from "../applied/check.ts";
import { gatherMembers, packGroups } from "../holdout/groups.ts";
import type { FolderSettings } from "../ledger.ts";
import { isRepriced, listLedger } from "../ledger.ts";
import {
  type ContextSizeSpend,
  type ConversationSpend,
  compareSpend,
  splitSpendBySize,
  tallyConversations,
} from "./conversations.ts";
import { removeNames } from "./exported-causes.ts";
import {
  cutLedger,
  cutThreads,
  findChosenPeriod,
  findMidnight,
  findPeriodBefore,
  type Period,
  type TimeLimits,
} from "./period.ts";
import type { Reporters, Summary } from "./summary.ts";
import { FORMAT } from "./summary.ts";

/** What only this machine's report has, because it names files and agents. */
export interface Details {
  causes: Cause[];
  conversations: ConversationSpend[];
  sizes: ContextSizeSpend[];
  /** What levers spent on requests that no client logs. */
  ownSpend: SpendRow[];
  /** The days that were asked for, and the spend of as many days before them. */
  chosenPeriod: Period | undefined;
  spendBefore: SpendRow[];
  workers: ObservedWorker[];
  skipped: SkippedRows & { conversations_without_usage: number };
  skipped_lines: number;
  applied: AppliedRow[];
  /** By lever id. */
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

type Gathered = ReturnType<Reporter<Config>["gather"]> & { id: string };

export async function gather(
  project: Project<Config>,
  scope: LogScope & TimeLimits,
  reporters: Reporters,
  progress: (share: number) => void,
): Promise<{ summary: Summary; details: Details; billed: ListedConversation[] }> {
  const chosenPeriod = findChosenPeriod(scope);
  // One reading covers the period and the one before it. The start of 1970 stands in for any earlier day.
  const since = chosenPeriod ? Math.max(0, findMidnight(findPeriodBefore(chosenPeriod).from) || 0) : scope.since;
  const listing = await listLedger(project, { ...scope, since }, progress);
  const { conversations, found, skipped } = listing;
  const billed = conversations.map((one) => ({ ...one, loadThreads: () => cutThreads(one.loadThreads(), scope) }));
  const ledger = loadOnDemand(billed);
  const { evidence, gathered, ownSpend } = await gatherFromLevers(project, { ...listing, ledger }, scope, reporters);
  const { log } = evidence;
  const ownRows = gathered.flatMap(({ spend = [] }) => spend);

  // Each walk over `ledger` would load every conversation again, so all sums are made in this one.
  const causeTally = startCauses(ledger, ownSpend);
  const sums = conversations.map((listed) => {
    const whole = loadConversation(listed);
    const conversation = { ...whole, threads: cutThreads(whole.threads, scope) };
    causeTally.add(conversation);
    for (const { add } of gathered) add?.(conversation);
    return {
      rows: listSpendRuns(conversation),
      rowsBefore: chosenPeriod ? cutLedger([whole], { until: scope.since }).flatMap(listSpendRuns) : [],
      sized: splitSpendBySize(conversation),
      workers: observeWorkers(conversation, listing, Object.values(reporters)),
      isRepriced: isRepriced(conversation),
    };
  });
  const causes = causeTally.rank();
  const summary: Summary = {
    format: FORMAT,
    version: 1,
    prices_dates: [PRICES_DATE],
    own_price_conversations: sums.filter((one) => one.isRepriced).length,
    decisions: log.decisions,
    spend: found || ownSpend.length > 0 ? [...mergeSpendRows(sums.flatMap(({ rows }) => rows)), ...ownSpend] : null,
    causes: removeNames(causes),
    ...Object.assign({}, ...gathered.map(({ totals }) => totals)),
    ...packGroups(gatherMembers(ledger, log, ownRows)),
  };
  const details = {
    causes,
    ...tallyConversations(sums.flatMap(({ sized }) => sized ?? [])),
    ownSpend,
    chosenPeriod,
    spendBefore: mergeSpendRows(sums.flatMap(({ rowsBefore }) => rowsBefore)),
    workers: mergeWorkers(sums.flatMap(({ workers }) => workers)),
    skipped: { ...skipped, conversations_without_usage: ledger.filter(({ logsUsage }) => !logsUsage).length },
    skipped_lines: log.skipped_lines,
    applied: await checkAppliedLevers(project, scope, { ledger: loadOnDemand(conversations), since, log }),
    levers: Object.fromEntries(gathered.map(({ id, details }) => [id, details])),
  };
  return { summary, details, billed };
}

/** Reads our own logs for a ledger's conversations, and hands both to each lever. */
export async function gatherFromLevers(
  project: Project<Config>,
  { ledger, projectAt, pricesAt }: FolderSettings & { ledger: Ledger },
  scope: LogScope & TimeLimits,
  reporters: Reporters,
): Promise<{ evidence: Evidence<Config>; gathered: Gathered[]; ownSpend: SpendRow[] }> {
  const logPaths = [project, openUser(Bun.env), ...ledger.map(({ cwd }) => projectAt(cwd))].flatMap(
    ({ logPath }) => logPath ?? [],
  );
  const whole = readDecisionLog([...new Set(logPaths)], scope.since, scope.until);
  const log = scope.root ? keepRepositoryLines(whole, scope.root, new Set(ledger.map(({ id }) => id))) : whole;
  const folders = new Map<string | undefined, string | undefined>(ledger.map(({ id, cwd }) => [id, cwd]));
  const evidence: Evidence<Config> = {
    ledger,
    log,
    clients: CLIENTS,
    configOf: ({ cwd }) => projectAt(cwd).config,
    pricesOf: (conversation) => pricesAt(folders.get(conversation)),
  };
  const gathered = Object.entries(reporters).map(([id, reporter]) => ({ id, ...reporter.gather(evidence) }));
  const ownSpend = mergeSpendRows(gathered.flatMap(({ spend = [] }) => spend));
  return { evidence, gathered, ownSpend };
}

function observeWorkers(
  conversation: Conversation,
  { projectAt }: FolderSettings,
  reporters: Reporter<Config>[],
): ObservedWorker[] {
  const client = CLIENTS.find(({ id }) => id === conversation.client);
  const requests = listRequests(conversation).filter(({ actor }) => actor === "worker");
  const groups = Map.groupBy(requests, ({ agent, model, purpose }) => `${agent}\n${model}\n${purpose}`);
  return [...groups.values()].flatMap((same) => {
    if (!same[0] || !client) return [];
    const { agent, model, purpose } = same[0];
    const { config, configPath } = projectAt(conversation.cwd);
    // A worker's advisor or compaction can run on a model of the client's choice.
    const isOurs = configPath && (!purpose || purpose === "unitemised");
    const [requested] = isOurs ? reporters.flatMap((one) => one.findRequestedModel?.(agent, client, config) ?? []) : [];
    const mismatch = requested !== undefined && !isSameModel(requested, model);
    return { client: client.id, agent, model, ...spendOf(same, conversation.prices), requested, mismatch };
  });
}

function mergeWorkers(workers: ObservedWorker[]): ObservedWorker[] {
  const groups = Map.groupBy(workers, (one) => JSON.stringify([one.client, one.agent, one.model, one.requested]));
  return [...groups.values()]
    .flatMap((same) => (same[0] ? { ...same[0], model: plainId(same[0].model), ...totalOf(same) } : []))
    .sort((a, b) => Number(b.mismatch) - Number(a.mismatch) || compareSpend(a, b));
}

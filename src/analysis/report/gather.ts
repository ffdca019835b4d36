/** Reads the clients' logs and ours, for one repository or for all. */

import { workerModel } from "../../config/worker.ts";
import { hasHooks } from "../../core/client.ts";
import { isSameModel } from "../../core/model-names.ts";
import { PRICES_DATE, plainId } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import { openPricing, type Pricing } from "../../ledger/pricing.ts";
import { type Conversation, type Scope, type Skipped, scanUsage } from "../../ledger/scan.ts";
import { dayOf, type SpendRow, spendBy, spendOf, spendRows } from "../../ledger/spend.ts";
import { followTimeline } from "../../ledger/timeline.ts";
import { runsAs } from "../../levers/read-gate/decide.ts";
import { SEQUELS, type TracedHold, traceHolds } from "../../levers/read-gate/held.ts";
import { CLASSIFIER } from "../../levers/router/report.ts";
import type { Config } from "../../levers/table.ts";
import { openProject } from "../../project/open.ts";
import type { Decisions } from "../../store/log-reader.ts";
import { type Logged, readLogs } from "./logged.ts";
import type { Groups } from "./proof.ts";
import { FORMAT, type Summary, totalBalance } from "./summary.ts";

/** What only this machine's report has, because it names files and agents. */
export interface Details extends Omit<Decisions, "decisions"> {
  holds: TracedHold[];
  workers: ObservedWorker[];
  skipped: Skipped & { conversations_without_usage: number };
}

export interface ObservedWorker {
  client: string;
  agent: string | undefined;
  model: string;
  requests: number;
  /** For our own worker: the config's model, and whether it ran on another. */
  requested: string | undefined;
  mismatch: boolean;
}

type ProjectOf = (conversation: Conversation) => Project<Config>;

export async function gather(
  project: Project<Config>,
  scope: Scope,
  progress: (share: number) => void,
): Promise<{ summary: Summary; details: Details }> {
  const pricing = openPricing(project, scope);
  const { conversations, found, skipped } = scanUsage(scope, { progress });
  const projects = new Map<string, Project<Config>>();
  const projectOf: ProjectOf = ({ cwd }) => {
    const other = cwd === undefined ? project : (projects.get(cwd) ?? openProject(cwd));
    projects.set(cwd ?? "", other);
    return other.root === project.root || !other.configPath ? project : other;
  };
  const logPaths = [project, ...conversations.map(projectOf)].flatMap(({ logPath }) => logPath ?? []);
  const logged = await readLogs([...new Set(logPaths)], scope.since);
  const holds = traceAll(conversations, logged, scope, projectOf, pricing);
  const balances = holds.flatMap(({ balance }) => balance ?? []);
  const classifier = classifierSpend(logged, conversations, pricing);
  const rows = [...Map.groupBy(conversations, pricing.pricerOf)].flatMap(([pricer, own]) => spendRows(own, pricer));

  const summary: Summary = {
    format: FORMAT,
    version: 1,
    prices_dates: [PRICES_DATE],
    own_price_conversations: pricing.countRepriced(conversations),
    decisions: logged.decisions,
    spend: found || classifier.length > 0 ? [...spendBy(rows, "day", "client", "model", "actor"), ...classifier] : null,
    traced: holds.length,
    priced: balances.length,
    followed_by: Object.fromEntries(
      SEQUELS.map((kind) => [kind, holds.filter((hold) => hold.followed_by.includes(kind)).length]),
    ),
    balance: totalBalance(balances),
    groups: groupCosts(conversations, logged, pricing),
  };
  const silent = conversations.filter(({ logsUsage }) => !logsUsage).length;
  const details = {
    files: logged.files,
    skipped_lines: logged.skipped_lines,
    holds,
    workers: observedWorkers(conversations, projectOf),
    skipped: { ...skipped, conversations_without_usage: silent },
  };
  return { summary, details };
}

/** Only the conversations in which something was held back are read a second time, for their tool calls. */
function traceAll(
  conversations: Conversation[],
  { holds }: Logged,
  scope: Scope,
  projectOf: ProjectOf,
  { pricerOf }: Pricing,
): TracedHold[] {
  const affected = new Map(conversations.filter(({ id }) => holds.has(id)).map((one) => [one.id, one]));
  const traced: TracedHold[] = [];
  const follow = (again: Conversation): ReturnType<typeof followTimeline> => {
    // The first pass has the workers' requests too, which are in files that come later.
    const conversation = affected.get(again.id) ?? again;
    const { config } = projectOf(conversation);
    return followTimeline(
      conversation,
      () => true,
      (timeline) => {
        traced.push(...traceHolds(timeline, holds.get(conversation.id) ?? [], config, pricerOf(conversation)));
      },
    );
  };
  if (affected.size > 0) scanUsage(scope, { follow }, new Set([...affected.values()].flatMap(({ files }) => files)));
  return traced.sort((a, b) => a.time - b.time);
}

function classifierSpend(
  { classifierCalls }: Logged,
  conversations: Conversation[],
  { pricerOf }: Pricing,
): SpendRow[] {
  const folders = new Map(conversations.map(({ id, cwd }) => [id, cwd]));
  const rows = classifierCalls.map(({ client, conversation, record }) => {
    const pricer = pricerOf({ cwd: folders.get(conversation) });
    const { time, model } = record;
    return { day: dayOf(time), client, model, actor: CLASSIFIER, ...spendOf([record], pricer) };
  });
  return spendBy(rows, "day", "client", "model", "actor");
}

/** A conversation counts if it was in one group throughout and all of it has a price. */
function groupCosts(conversations: Conversation[], { groups }: Logged, { pricerOf }: Pricing): Groups {
  const costs: Groups = { gated: [], holdout: [] };
  for (const { id, cwd, requests } of conversations) {
    const [group, other] = groups.get(id) ?? [];
    if (!group || other || requests.length === 0) continue;
    const { cost_usd: cost, unpriced_requests: unpriced } = spendOf(requests, pricerOf({ cwd }));
    if (cost !== null && unpriced === 0) costs[group].push(cost);
  }
  return costs;
}

function observedWorkers(conversations: Conversation[], projectOf: ProjectOf): ObservedWorker[] {
  const workers = new Map<string, ObservedWorker>();
  for (const conversation of conversations) {
    const { client } = conversation;
    const { config, configPath } = projectOf(conversation);
    for (const { actor, agent, model } of conversation.requests) {
      if (actor !== "worker") continue;
      const requested =
        configPath && hasHooks(client) && runsAs({ agentType: agent }, config.worker_agent)
          ? workerModel(client, config)
          : undefined;
      const key = JSON.stringify([client.id, agent, model, requested]);
      const worker = workers.get(key) ?? {
        client: client.id,
        agent,
        model: plainId(model),
        requests: 0,
        requested,
        mismatch: requested !== undefined && !isSameModel(requested, model),
      };
      worker.requests++;
      workers.set(key, worker);
    }
  }
  return [...workers.values()].sort((a, b) => Number(b.mismatch) - Number(a.mismatch) || b.requests - a.requests);
}

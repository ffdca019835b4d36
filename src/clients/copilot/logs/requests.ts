/**
 * Finds a conversation's usage. Newer versions log each request. Older ones log only totals, in the `session.shutdown`
 * that ends each run of the client. Neither includes compactions, which have their own row.
 */

import type { LogEvent, UsageRecord } from "../../../core/logs.ts";
import { contextAfter, type Tokens } from "../../../core/prices.ts";
import { sum } from "../../../lib/statistics.ts";
import { asCount, asFields, asText, dig, type Fields, isFields } from "../../../lib/values.ts";
import { hashRow, splitInput } from "../../shared/conventions.ts";
import { NANO_AIU_PER_USD } from "../credits.ts";

const COUNTERS = ["count", "totalNanoAiu", "inputTokens", "cacheWriteTokens", "cacheReadTokens", "outputTokens"];

/** The counters of a shutdown, by model. */
type Totals = Map<string, Record<string, number>>;

export class CopilotRequests {
  private readonly agents = new Map<unknown, Pick<UsageRecord, "agent" | "startedBy">>();
  private model = "unknown";
  /** The requests that this run has logged so far. */
  private records: UsageRecord[] = [];
  private replies = 0;
  /** The latest shutdown's counts. */
  private lastShutdown: Fields = {};

  read(row: Fields, data: Fields): LogEvent[] {
    const uncharged = row.type === "session.shutdown" ? this.records.filter(({ billedUsd }) => !billedUsd) : [];
    const requests = this.recordsOf(row, data).map((record): LogEvent => ({ kind: "request", record: { ...record } }));
    const charges = uncharged.flatMap(({ id, billedUsd }): LogEvent[] =>
      billedUsd ? [{ kind: "amendment", id, change: { billedUsd } }] : [],
    );
    return [...requests, ...charges];
  }

  private recordsOf(row: Fields, data: Fields): UsageRecord[] {
    if (!row.agentId && !data.parentToolCallId && !`${row.type}`.startsWith("subagent.")) {
      this.model = asText(data.selectedModel ?? data.newModel ?? data.model) ?? this.model;
    }
    if (row.type === "subagent.started") {
      this.agents.set(row.agentId, { agent: asText(data.agentName), startedBy: asText(data.toolCallId) });
    }
    if (row.type === "assistant.message") this.replies++;
    if (row.type === "session.usage_record" && isFields(data.usage)) {
      const record = this.describe(row, data.usage);
      this.records.push(record);
      return [record];
    }
    if (row.type === "session.compaction_complete" && isFields(data.compactionTokensUsed)) {
      return [{ ...this.describe(row, data.compactionTokensUsed), purpose: "compaction" }];
    }
    const records = row.type === "session.shutdown" ? this.settleRun(row, data) : [];
    if (row.type === "session.shutdown" || row.type === "session.resume") [this.records, this.replies] = [[], 0];
    return records;
  }

  /** `modelDisplayName` is the parent's even for a subagent. `accounting` names the session that made the request. */
  private describe(row: Fields, usage: Fields, thread = asText(row.agentId)): UsageRecord {
    const { sourceSessionId, sequence, usageId } = asFields(usage.accounting);
    const model = asText(usage.model) ?? this.model;
    const billed = asCount(dig(usage, "copilotUsage", "totalNanoAiu") ?? usage.totalNanoAiu);
    const source = sourceSessionId ? [sourceSessionId, sequence, usageId] : [row.id ?? hashRow(row), row.timestamp];
    const [time, duration] = [Date.parse(`${row.timestamp}`), asCount(usage.duration)];
    return {
      id: [...source, model, thread].join(" "),
      time,
      sent: duration && time - duration,
      model,
      actor: thread ? "worker" : "parent",
      tokens: readTokens(usage),
      effort: asText(usage.reasoningEffort),
      ...(thread && { thread, startedBy: asText(usage.parentToolCallId), ...this.agents.get(thread) }),
      ...(billed && { billedUsd: billed / NANO_AIU_PER_USD }),
    };
  }

  /** Ends a run. Its totals become records if it logged no request. Otherwise only its charge is used. */
  private settleRun(row: Fields, shutdown: Fields): UsageRecord[] {
    const before = this.continuesTotals(shutdown) ? this.lastShutdown : {};
    const { modelMetrics, totalNanoAiu: charge, agentMetrics } = shutdown;
    const agents = Object.entries(asFields(agentMetrics)).map(([id, own]) => [
      id,
      { modelMetrics: dig(own, "modelMetrics") },
    ]);
    this.lastShutdown = { modelMetrics, totalNanoAiu: charge, agentMetrics: Object.fromEntries(agents) };
    const run = subtract(readTotals(shutdown), readTotals(before));
    const itemised = this.records.length > 0;
    const records = itemised ? this.records : this.describeTotals(row, run, asFields(shutdown.agentMetrics), before);
    for (const [model, { totalNanoAiu = 0 }] of run) {
      shareCharge(
        totalNanoAiu,
        records.filter((record) => record.model === model),
      );
    }
    shareCharge((asCount(shutdown.totalNanoAiu) ?? 0) - (asCount(before.totalNanoAiu) ?? 0), records);
    return itemised ? [] : records;
  }

  /** One record for each subagent's model, where the shutdown tells them apart, and the rest as the parent's. */
  private describeTotals(row: Fields, run: Totals, agents: Fields, before: Fields): UsageRecord[] {
    const describeEach = (totals: Totals, thread?: string): UsageRecord[] =>
      [...totals].map(([model, usage]) => ({
        ...this.describe(row, { ...usage, model }, thread),
        purpose: "unitemised",
        requests: asCount(usage.count),
      }));
    let rest = run;
    const workers = Object.entries(agents).flatMap(([id, metrics]) => {
      if (id === "main") return [];
      const own = subtract(readTotals(metrics), readTotals(dig(before, "agentMetrics", id)));
      rest = subtract(rest, own);
      return describeEach(own, id);
    });
    return [...describeEach(rest), ...workers].filter(({ tokens, billedUsd }) => billedUsd || contextAfter(tokens) > 0);
  }

  /**
   * Whether a shutdown's totals continue from the previous shutdown's. After a resume some versions continue and some
   * start from zero, and the log does not say which. Continued totals never fall, and their growth in requests is the
   * closer match for the number of replies in this run.
   */
  private continuesTotals(shutdown: Fields): boolean {
    const [now, before] = [readTotals(shutdown), readTotals(this.lastShutdown)];
    const fell = [...before].some(([model, counts]) =>
      COUNTERS.some((name) => (now.get(model)?.[name] ?? 0) < (counts[name] ?? 0)),
    );
    const countRequests = (totals: Totals): number => sum([...totals.values()].map(({ count = 0 }) => count));
    const unexplained = countRequests(now) - this.replies;
    return !fell && Math.abs(unexplained - countRequests(before)) <= Math.abs(unexplained);
  }
}

/** Early compaction rows have their own names for the counts. */
function readTokens(usage: Fields): Tokens {
  const { inputTokens, input, cacheWriteTokens, cacheReadTokens, cachedInput, outputTokens, output } = usage;
  return splitInput(inputTokens ?? input, cacheWriteTokens, cacheReadTokens ?? cachedInput, outputTokens ?? output);
}

function readTotals(holder: unknown): Totals {
  return new Map(
    Object.entries(asFields(dig(holder, "modelMetrics"))).map(([model, metrics]) => {
      const { requests, usage, totalNanoAiu } = asFields(metrics);
      const given: Fields = { ...asFields(requests), ...asFields(usage), totalNanoAiu };
      return [model, Object.fromEntries(COUNTERS.map((name) => [name, asCount(given[name]) ?? 0]))];
    }),
  );
}

function subtract(totals: Totals, part: Totals): Totals {
  return new Map(
    [...totals].map(([model, counts]) => [
      model,
      Object.fromEntries(COUNTERS.map((name) => [name, (counts[name] ?? 0) - (part.get(model)?.[name] ?? 0)])),
    ]),
  );
}

/** Spreads a charge over requests by their tokens, unless one of them has a charge of its own. */
function shareCharge(nanoAiu: number, records: UsageRecord[]): void {
  const total = sum(records.map(({ tokens }) => contextAfter(tokens)));
  if (nanoAiu <= 0 || total === 0 || records.some(({ billedUsd }) => billedUsd)) return;
  for (const record of records) record.billedUsd = ((nanoAiu / NANO_AIU_PER_USD) * contextAfter(record.tokens)) / total;
}

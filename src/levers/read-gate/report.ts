/** The gate's part of a report: what it held back, what followed, and what that is estimated to have saved. */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { hasHooks } from "../../core/client.ts";
import type { Evidence, Reporter } from "../../ledger/capabilities.ts";
import { totalOf } from "../../ledger/spend.ts";
import { addUp } from "../../lib/statistics.ts";
import type { DecisionLine, DecisionLog } from "../../store/log-reader.ts";
import type { GateConfig } from "./config.ts";
import { runsAs } from "./decide.ts";
import type { Decisions } from "./decisions.ts";
import { rankCaughtFiles } from "./decisions.ts";
import type { Balance, TracedHold } from "./held.ts";
import { BalanceSchema, computeNetSaving, SEQUELS, traceHolds } from "./held.ts";
import { renderGateReport } from "./report-sections.ts";
import { resolveWorkerModel } from "./worker.ts";

export interface GateReport extends Pick<Decisions, "files"> {
  held_back: {
    count: number;
    /** How many held-back reads were found in a transcript. `followed_by` and `reads` cover only these. */
    traced: number;
    followed_by: Record<string, number>;
    reads: { path: string; time: string; followed_by: string[]; net_saving_usd: number | undefined }[];
  };
  net_saving: {
    basis: "estimated" | "unavailable";
    /** How many held-back reads the estimate covers. */
    reads: number;
    usd?: number;
    share_of_bill?: number;
    balance_usd?: Balance;
  };
}

interface GateDetails extends Pick<Decisions, "files"> {
  holds: TracedHold[];
}

const Count = Type.Integer({ minimum: 0 });
const TotalsSchema = Type.Object({
  /** Held-back reads that were found in a transcript, and those of them that could be priced. */
  traced: Count,
  priced: Count,
  followed_by: Type.Record(Type.String(), Count),
  balance: BalanceSchema,
});

export const gateReporter: Reporter<GateConfig, GateReport, Static<typeof TotalsSchema>, GateDetails> = {
  totals: TotalsSchema.properties,
  chooseNoted({ ledger, log }) {
    const held = groupHolds(log);
    return ledger.filter(({ id }) => held.has(id));
  },
  gather(evidence) {
    const holds = traceAll(evidence);
    const balances = holds.flatMap(({ balance }) => balance ?? []);
    const followed = SEQUELS.map((kind) => [kind, holds.filter((hold) => hold.followed_by.includes(kind)).length]);
    return {
      totals: {
        traced: holds.length,
        priced: balances.length,
        followed_by: Object.fromEntries(followed),
        balance: addUp([Value.Create(BalanceSchema), ...balances]),
      },
      details: { holds, files: rankCaughtFiles(evidence.log.lines) },
    };
  },
  findRequestedModel: (agentType, client, config) =>
    hasHooks(client) && runsAs({ agentType }, config.worker_agent) ? resolveWorkerModel(client, config) : undefined,
  describe({ decisions, spend, traced, priced, followed_by, balance }, details) {
    const [usd, bill] = [computeNetSaving(balance), totalOf(spend ?? []).cost_usd];
    const reads = (details?.holds ?? []).map((hold) => ({
      path: hold.path,
      time: new Date(hold.time).toISOString(),
      followed_by: hold.followed_by,
      net_saving_usd: hold.balance && computeNetSaving(hold.balance),
    }));
    return {
      files: details?.files ?? [],
      held_back: { count: (decisions.redirect ?? 0) + (decisions.outline ?? 0), traced, followed_by, reads },
      net_saving:
        priced > 0
          ? {
              basis: "estimated",
              reads: priced,
              usd,
              share_of_bill: bill ? usd / bill : undefined,
              balance_usd: balance,
            }
          : { basis: "unavailable", reads: 0, usd: undefined, share_of_bill: undefined },
    };
  },
  render: renderGateReport,
};

/** Groups the log's held-back reads by conversation. */
function groupHolds({ lines }: DecisionLog): Map<string | undefined, DecisionLine[]> {
  const holds = lines.filter(({ outcome }) => outcome === "redirect" || outcome === "outline");
  return Map.groupBy(holds, ({ details }) => details.conversation);
}

function traceAll({ ledger, log, clients, configOf }: Evidence<GateConfig>): TracedHold[] {
  const byConversation = groupHolds(log);
  const traced = ledger.flatMap((conversation) => {
    const logged = byConversation
      .get(conversation.id)
      ?.flatMap(({ time, target: path, details: { delivered_bytes: bytes } }) =>
        path && bytes ? { time, path, deliveredBytes: Number(bytes) } : [],
      );
    if (!logged) return [];
    const waitRequests = clients.find(({ id }) => id === conversation.client)?.hooks?.waitRequests ?? 0;
    const setting = { conversation, config: configOf(conversation), waitRequests };
    return conversation.threads.flatMap((thread) => traceHolds({ ...setting, thread }, logged));
  });
  return traced.sort((a, b) => a.time - b.time);
}

/** One conversation's data. Text, JSON and HTML are renderings of it. */
import { PRICES_DATE } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import { type Cause, CauseTally } from "../../ledger/causes.ts";
import { type ListedConversation, loadConversation } from "../../ledger/listing.ts";
import { type Spend, spendBy, totalOf } from "../../ledger/spend.ts";
import { toSpendRow } from "../../ledger/totals.ts";
import type { Config } from "../../levers/table.ts";
import type { OpenLedger } from "../ledger.ts";
import { type ConversationSpend, compareSpend, describeConversation, toTimestamp } from "../report/conversations.ts";
import { type ConversationExplanation, explainConversation } from "./explain.ts";
import { addNames, type TitleChoice } from "./names.ts";
import { type PlanSaving, replayLastPlan } from "./saving.ts";

export interface ConversationReport extends ConversationSpend, ConversationExplanation {
  ended_at: string | undefined;
  prices_date: string;
  /** Some of the requests are priced at the user's own prices. */
  has_own_prices: boolean;
  /** How many of its requests have tokens that are our estimate, because the client did not log them. */
  estimated_requests: number;
  by_model: ({ model: string } & Spend)[];
  causes: Cause[];
  /** Undefined if no recent forecast covers the conversation. */
  plan: PlanSaving | undefined;
}

export async function reportConversation(
  ledger: OpenLedger,
  project: Project<Config>,
  listed: ListedConversation,
  titles: TitleChoice,
): Promise<ConversationReport> {
  const totals = ledger.totals.find(listed);
  const conversation = loadConversation(listed);
  const [row] = await addNames([listed], [describeConversation(listed, totals)], titles);
  const tally = new CauseTally();
  tally.add(totals.causes);
  const rows = totals.rows.map((one) => toSpendRow(listed.client, one));
  return {
    ...(row as ConversationSpend),
    ended_at: toTimestamp(totals.end),
    prices_date: PRICES_DATE,
    has_own_prices: totals.isRepriced,
    estimated_requests: totalOf(totals.rows.filter(({ isEstimated }) => isEstimated)).requests,
    by_model: spendBy(rows, "model").sort(compareSpend),
    causes: tally.rank(),
    ...explainConversation(conversation, totals.causes.isPriced),
    plan: await replayLastPlan(ledger, project, listed, conversation),
  };
}

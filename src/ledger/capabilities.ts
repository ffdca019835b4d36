/** What a lever can do with the ledger. `report` and `forecast` are composed from these, and name no lever. */

import type { TProperties } from "@sinclair/typebox";
import type { Client } from "../core/client.ts";
import type { SharedConfig } from "../core/config.ts";
import type { Aside, Conversation, Ledger } from "../core/ledger.ts";
import type { Lever } from "../core/lever.ts";
import type { Prices } from "../core/prices.ts";
import type { Rollout } from "../core/rollout.ts";
import type { DecisionLine, DecisionLog } from "../store/log-reader.ts";
import type { Figures, Section } from "../view/page.ts";
import type { Advisor } from "./advisor.ts";
import type { NoteTaker } from "./reading.ts";
import type { Spend, SpendRow } from "./spend.ts";

export type LedgerLever<Config extends SharedConfig> = Lever<Config> & {
  load: {
    notes?: () => Promise<NoteTaker>;
    ownRequests?: () => Promise<OwnRequests>;
    advisor?: (clients: Client[]) => Promise<Advisor<Config>>;
    rollout?: (clients: Client[]) => Promise<Rollout>;
    report?: () => Promise<Reporter<Config>>;
    status?: () => Promise<(config: Config, evidence: Evidence<Config>) => LeverStatus>;
  };
};

/** Requests that a lever sent inside conversations, which only the decision log itemises. */
export interface OwnRequests {
  /** The `outcome` of these requests' lines in the decision log. */
  outcome: string;
  /** The request that a line stands for, if it was billed. */
  describe(line: DecisionLine): Aside | undefined;
}

/** Which of a lever's assumptions hold: those that save least, the likeliest, or those that save most. */
export type Scenario = "low" | "expected" | "high";
export type EstimateRange = Record<Scenario, number>;

/** What happened on this machine. */
export interface Evidence<Config> {
  /** The ledger holds one conversation's threads at a time, and loads them again after another's were used. */
  ledger: Ledger;
  log: DecisionLog;
  /** The dimension by which the report breaks the bill down. */
  by?: string;
  clients: Client[];
  /** The config of a conversation's repository. */
  configOf(conversation: Conversation): Config;
  /** The prices of the conversation with this id, which the ledger need not have. */
  pricesOf(conversation: string | undefined): Prices | undefined;
}

/** The totals that every export has. */
export interface SharedTotals {
  decisions: Record<string, number>;
  /** Null if no client's log was found. */
  spend: SpendRow[] | null;
}

/** What a lever spent on requests of its own. A holdout charges it to the conversation with this id. */
export type OwnSpendRow = SpendRow & { conversation?: string };

/** A lever's part of a report. `Totals` go into an export, and `Details` stay on this machine. */
export interface Reporter<Config, Fields = object, Totals = object, Details = unknown> {
  /** The lever's keys in an export. They hold only numbers, which are added up when exports are merged. */
  totals?: TProperties;
  /** Chooses the conversations for which the lever's notes are needed. Taking notes reads their logs' text again. */
  chooseNoted?(evidence: Evidence<Config>): Conversation[];
  gather(evidence: Evidence<Config>): {
    totals?: Totals;
    details?: Details;
    /** The bill broken down by `evidence.by`, if that dimension belongs to this lever. */
    breakdown?: Map<string, Spend>;
  };
  /** Lists what the lever spent on requests of its own that no client logs. */
  listOwnSpend?(evidence: Evidence<Config>): OwnSpendRow[];
  /** The model that the lever asked for on behalf of a worker's agent, if it asked. */
  findRequestedModel?(agent: string | undefined, client: Client, config: Config): string | undefined;
  /** The lever's fields in the report's JSON. A report of merged exports has no details. */
  describe(totals: Totals & SharedTotals, details: Details | undefined): Fields;
  render(report: Fields & Omit<DecisionLog, "lines">, root: string): LeverPage;
}

/** What a lever adds to a report's page. The figures join the overview. */
export interface LeverPage {
  figures?: Figures["items"];
  sections: Section[];
}

/** A lever's row in `status`, in words that a newcomer knows. Savings are in USD, over the evidence's period. */
export interface LeverStatus {
  /** Without a title, the row is named by the lever's id. */
  title?: string;
  /** What the lever does under the config, if the config switches it on. */
  effect: string;
  /**
   * Matches the outcomes in the decision log that are the lever's actions. Absent if it acts only through a setting.
   */
  actions?: RegExp;
  /** The saving of a lever that is on without `optimize`. An applied lever's saving comes from its advisor. */
  realisedUsd?: number;
}

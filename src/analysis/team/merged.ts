/** What merged exports come to. Every request is in it once, within the period and at the merger's prices. */
import type { SpendRow } from "../../ledger/spend.ts";
import type { ExportedPlan } from "../forecast/exported-plan.ts";
import type { PersonSpend, Summary } from "../report/summary.ts";
import type { ExportedLever, ExportSource } from "./export-format.ts";

export interface Merged {
  /** The whole team's spend, causes, levers' totals and holdout. */
  summary: Summary;
  /** Everybody who has an export, even with no spend in the period. */
  people: Person[];
  /** The spend of each person, by name. An export of version 1 can hold several people's. */
  totals: PersonSpend[];
  /** What may be counted twice or is left out, in whole sentences. */
  warnings: string[];
}

export interface Person {
  /** Their label, or else the name of their newest file. */
  name: string;
  label: string | undefined;
  /** What `identifyPerson` makes of their e-mail addresses. */
  ids: string[];
  /** The newest export of each machine, newest first. One of version 1 has no id, and no time. */
  machines: {
    id: string | undefined;
    origin: ExportSource["origin"] | "version 1";
    made_utc: string | undefined;
    /** The end of the latest period that it exported. Only logs say. */
    covers_until: number | undefined;
  }[];
  /** By day, client, model and actor. */
  spend: SpendRow[];
  /** These add up: there is one for each machine, or for each repository that was exported alone. */
  plans: ExportedPlan[];
  /** One for each lever and client, with its savings in the period. `is_on` says that a machine's newest export has it. */
  applied: (ExportedLever & { is_on: boolean })[];
}

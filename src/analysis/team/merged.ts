/** The result of a merge. It counts every request in the period once, at the merging user's prices. */
import type { SpendRow } from "../../ledger/spend.ts";
import type { ExportedPlan } from "../forecast/exported-plan.ts";
import type { PersonSpend, ReportSummary } from "../report/summary.ts";
import type { ExportedLever, ExportSource } from "./export-format.ts";

export interface Merged {
  /** The whole team's spend, causes, levers' totals and holdout. */
  summary: ReportSummary;
  /** Everybody who has an export, even with no spend in the period. */
  people: Person[];
  /** The spend of each person, by name. An export of version 1 can hold several people's. */
  totals: PersonSpend[];
  /** What may be counted twice or is left out, in whole sentences. */
  warnings: string[];
}

export interface Person {
  /** The person's label, or else the name of their newest file. */
  name: string;
  label: string | undefined;
  /** The ids that `identifyPerson` derives from the person's e-mail addresses. */
  ids: string[];
  /** The newest export of each machine, newest first. A version 1 export has no id and no time. */
  machines: {
    id: string | undefined;
    origin: ExportSource["origin"] | "version 1";
    made_utc: string | undefined;
    /** The end of the latest period that the machine exported. Telemetry does not give it. */
    covers_until: number | undefined;
  }[];
  /** The spend by day, client, model and actor. */
  spend: SpendRow[];
  /**
   * The plans, which can be added up. There is one for each machine, or for each repository that was exported alone.
   */
  plans: ExportedPlan[];
  /**
   * The applied levers, one for each lever and client, with their savings in the period. `is_on` says that a machine's
   * newest export has the lever.
   */
  applied: (ExportedLever & { is_on: boolean })[];
}

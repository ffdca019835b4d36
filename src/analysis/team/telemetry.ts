/** Adds a team's telemetry to a merge, as one source for each person. */
import type { NamedPlace } from "../../clients/shared/telemetry/places.ts";
import type { Project } from "../../core/project.ts";
import type { LogScope, SkippedRows } from "../../ledger/read.ts";
import { type PersonsTelemetry, visitPeople } from "../../ledger/telemetry/open.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import type { Config } from "../../levers/table.ts";
import { withScratch } from "../../lib/scratch.ts";
import { defaultConfig } from "../../project/repository.ts";
import { exportPlan } from "../forecast/exported-plan.ts";
import { forecastElsewhere } from "../forecast/forecast.ts";
import { openPlanSource } from "../forecast/profiles.ts";
import type { OpenLedger } from "../ledger.ts";
import { priceOffers } from "../policy/offers.ts";
import { findThreadEntry, loadTelemetryReaders } from "../readers.ts";
import type { Collection } from "./collection.ts";
import { identifyPerson } from "./identity.ts";
import { makeSource, type Owner } from "./make-export.ts";

export interface TelemetryRequest {
  places: NamedPlace[];
  /** The project whose prices apply to everybody. */
  project: Project<Config>;
  /** The period that the plans cover. */
  scope: Pick<LogScope, "history"> & TimeLimits;
  /**
   * How much to compute for each person. A plan takes longer than all the rest, and a policy's offers take longer
   * still.
   */
  detail: "spend" | "plans" | "offers";
  progress(share: number): void;
}

/** Telemetry does not show what a prefix holds, or what has been cut from it already. */
const UNSEEN_LEVERS = ["prefix"];
/** A client's id for a user is a long hash, of which the start tells people apart. */
const LONG_ID = /^([\da-f]{12})[\da-f-]{20,}$/;

/** Adds a source for each person to the collection, and returns the counts of what could not be read. */
export async function collectTelemetry(collection: Collection, request: TelemetryRequest): Promise<SkippedRows> {
  const { places, project, scope, detail, progress } = request;
  const readers = await loadTelemetryReaders(places);
  const logs = { ...readers, env: Bun.env, progress, threadEntry: findThreadEntry() };
  const config = { ...defaultConfig(), prices: project.config.prices };
  const always = { root: undefined, since: undefined };
  return withScratch(({ home }) =>
    visitPeople(scope, logs, async (person) => {
      const ledger = openPersonsLedger(person, project);
      const [id, label] = [identifyPerson(person.name), person.name.replace(LONG_ID, "$1")];
      const owner: Owner = { origin: "telemetry", machine: id, person: id, label };
      const wishes = { config, env: { HOME: home }, selection: { without: UNSEEN_LEVERS } };
      const plan = detail === "spend" ? undefined : exportPlan(await forecastElsewhere(ledger, scope, wishes));
      // The meters that this machine has learned are of its own user's subscription.
      if (plan && detail === "offers") plan.offers = await priceOffers(openPlanSource(ledger, scope, []), wishes, true);
      collection.add(label, await makeSource(ledger, project, always, {}, owner, plan));
    }),
  );
}

function openPersonsLedger(
  { name, conversations: listed, ...stores }: PersonsTelemetry,
  project: Project<Config>,
): OpenLedger {
  const { prices } = project.config;
  const conversations = listed.map((one) => ({ ...one, prices }));
  return {
    ...stores,
    conversations,
    found: true,
    skipped: { broken_rows: 0, unknown_rows: 0, unreadable_files: 0, unreadable_folders: 0 },
    listSince: () => conversations,
    listEverywhere: () => conversations,
    projectAt: () => project,
    pricesAt: () => prices,
    // Notes are taken from text, and telemetry has none.
    takeNotes: async () => {},
  };
}

/** The report of merged exports. */
import { dayOf } from "../../lib/local-time.ts";
import type { Grouping } from "../report/breakdown.ts";
import { compareWithBefore, findChosenPeriod, isWholeDays } from "../report/period.ts";
import { buildReport } from "../report/report.ts";
import type { Reporters } from "../report/summary.ts";
import { addStatement, type StatedReport, type StatementPerson } from "../statement/statement.ts";
import type { Roster } from "../statement/teams.ts";
import type { Collection } from "./collection.ts";
import { isDayWithin, isLimited, type MergeTerms } from "./cut-source.ts";
import { mergeExports } from "./merge.ts";
import type { Merged, Person } from "./merged.ts";

export interface MergedExports extends Merged {
  collection: Collection;
  terms: MergeTerms;
  /** Describes how many exports were merged, and the period. */
  scope: string;
}

export type MergedReport = StatedReport & { skipped_files: Collection["skipped"]; warnings: string[] };

export function reportMerged(
  merged: MergedExports,
  reporters: Reporters,
  { paths, by, roster }: { paths: string[]; by?: Grouping; roster?: Roster },
): MergedReport {
  const { summary, totals, scope, collection, terms, warnings } = merged;
  const report = buildReport(summary, reporters, { scope, by, people: totals, mergedPaths: paths });
  // The uncut merge gives the days before the period, for comparison. Both merges list the same people in the same
  // order.
  const whole = isLimited(terms) ? mergeExports(collection, reporters, { prices: terms.prices }) : merged;
  const people = merged.people.map((person, place) => {
    const outside = whole.people[place]?.spend.filter(({ day }) => !isDayWithin(day, terms)) ?? [];
    return describePerson({ ...person, spend: [...outside, ...person.spend] });
  });
  const chosen = findChosenPeriod(terms);
  const change = chosen && isWholeDays(terms) ? compareWithBefore(whole.summary.spend ?? [], chosen) : undefined;
  const dated = chosen ? { ...report, period: chosen, change } : report;
  return addStatement({ ...dated, skipped_files: collection.skipped, warnings }, people, roster);
}

function describePerson({ name, ids, spend, machines, applied }: Person): StatementPerson {
  const ends = machines.flatMap(({ covers_until }) => covers_until ?? []);
  return {
    name,
    ids,
    spend,
    reportedThrough: ends.length > 0 ? dayOf(Math.max(...ends) - 1) : undefined,
    levers: applied.map(({ lever, client, is_on, by_policy, predicted_saving_usd, realised_saving_usd }) => ({
      lever,
      client,
      is_on,
      by_policy,
      predicted_usd: predicted_saving_usd?.expected,
      realised_usd: realised_saving_usd,
    })),
  };
}

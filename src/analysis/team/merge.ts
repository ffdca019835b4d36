/** Merges a collection of exports: finds whose each is, counts its spend once, and chooses the plans that add up. */
import { Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { mergeSpendRows } from "../../ledger/spend.ts";
import { addUp } from "../../lib/statistics.ts";
import type { ExportedPlan } from "../forecast/exported-plan.ts";
import { listLeverTotals, listPeople, mergeSummaries, type Reporters, type ReportSummary } from "../report/summary.ts";
import { type CollectedHistory, type Collection, foldLabel } from "./collection.ts";
import { RequestCounter } from "./count-once.ts";
import { cutSource, isLimited, type MergeTerms } from "./cut-source.ts";
import type { AnySource } from "./export-file.ts";
import type { ExportedLever, ExportSource } from "./export-format.ts";
import type { Merged, Person } from "./merged.ts";
import { cutOlderExport, DayCounter, listDayRows } from "./older-exports.ts";

/** What one entry adds to the merge. */
interface Share {
  entry: CollectedHistory;
  summary: ReportSummary;
  conversations: string[];
  plans: ExportedPlan[];
  months: ExportSource["months"];
  /** The period starts or ends inside one of the entry's months. */
  cutsMonth?: boolean;
  /** For a version 1 export: the name of another export of the same history. */
  twin?: string;
}

const NAMED_FILES = 5;
const SAVINGS_CUT = "Savings are exported by the month. For part of a month, they are in proportion to its spend.";

export function mergeExports(collection: Collection, reporters: Reporters, terms: MergeTerms): Merged {
  const noTotals = Value.Create(Type.Object(listLeverTotals(reporters)));
  const merged: Pick<Merged, "people" | "totals"> = { people: [], totals: [] };
  let cutsSavings = false;
  const summaries: ReportSummary[] = [];
  const older: Share[] = [];
  for (const group of collection.group()) {
    const shares = countGroup(group, terms);
    cutsSavings ||= shares.some(({ cutsMonth }) => cutsMonth);
    older.push(...shares.filter(({ entry }) => entry.origin === "version 1"));
    for (const [label, own] of groupByPerson(shares)) {
      const person = describePerson(label, own);
      const parts = own.map(({ summary }) => ({ ...noTotals, ...summary, plans: undefined, label }));
      const summary = { ...mergeSummaries(parts, reporters), plans: person.plans.map((plan) => ({ label, ...plan })) };
      if (label !== undefined || !parts.some(({ people }) => people))
        summary.people = listPeople({ ...summary, label, people: undefined });
      summaries.push(summary);
      merged.people.push(person);
      merged.totals.push(...(summary.people ?? []).map((one) => ({ label: person.name, ...one })));
    }
  }
  const warnings = [...warnOfOlderExports(older, terms), ...(cutsSavings ? [SAVINGS_CUT] : [])];
  return { ...merged, summary: mergeSummaries(summaries, reporters), warnings };
}

/**
 * Yields the sources for an export of merged exports. They stay separate, so that the result can be merged with any of
 * them again. A `label` replaces the label of every source.
 */
export function* listCutSources({ entries }: Collection, terms: MergeTerms, label?: string): Generator<AnySource> {
  const naming = label === undefined ? {} : { label };
  for (const entry of entries) {
    const source = entry.load();
    if (source.origin !== "version 1") yield { ...cutSource(source, terms), ...naming };
    else yield { ...source, summary: { ...cutOlderExport(source.summary, listDayRows(source), terms), ...naming } };
  }
}

function countGroup(entries: CollectedHistory[], terms: MergeTerms): Share[] {
  const [requests, days] = [new RequestCounter(), new DayCounter()];
  const hasOlder = entries.at(-1)?.origin === "version 1";
  const counted = entries.map((entry) => {
    const source = entry.load();
    const label = entry.origin === "telemetry" ? undefined : entry.label && foldLabel(entry.label);
    const { added, twin } = days.count(entry.name, label, hasOlder ? listDayRows(source) : []);
    if (source.origin === "version 1") {
      const summary = cutOlderExport(source.summary, added, terms);
      return { entry, summary, twin, conversations: [], plans: twin ? [] : (summary.plans ?? []), months: [] };
    }
    const cut = cutSource(source, terms);
    const cutsMonth = source.months.some(({ since, until }) =>
      [terms.since, terms.until].some((time) => time !== undefined && time > since && time < until),
    );
    const conversations = cut.conversations.flatMap(({ id, runs }) => (runs.length > 0 ? id : []));
    return {
      entry,
      summary: requests.count(cut),
      conversations,
      plans: cut.plan ? [cut.plan] : [],
      months: cut.months,
      cutsMonth,
    };
  });
  return counted.map(({ summary, ...share }) => ({
    ...share,
    summary: typeof summary === "function" ? summary() : summary,
  }));
}

/**
 * Groups shares by person. A machine gets its newest label. Unlabelled machines and telemetry get their group's first
 * label.
 */
function groupByPerson(shares: Share[]): [label: string | undefined, Share[]][] {
  const labels = new Map<string | CollectedHistory, string>();
  const first = shares.find(({ entry }) => entry.label)?.entry.label;
  for (const { entry } of shares) {
    if (entry.label && entry.origin !== "telemetry") labels.getOrInsert(entry.machine ?? entry, entry.label);
  }
  const findLabel = ({ entry }: Share): string | undefined => labels.get(entry.machine ?? entry) ?? first;
  const people = Map.groupBy(shares, (share) => foldLabel(findLabel(share) ?? ""));
  return Array.from(people.values(), (own) => [findLabel(own[0] as Share), own]);
}

function describePerson(label: string | undefined, shares: Share[]): Person {
  const entries = shares.map(({ entry }) => entry);
  const machines = Array.from(
    Map.groupBy(entries, ({ machine }) => machine),
    ([id, own]) => {
      const { origin, made_utc } = own[0] as CollectedHistory;
      return {
        id,
        origin,
        made_utc,
        covers_until: own.reduce((last, { until = 0 }) => Math.max(last, until), 0) || undefined,
      };
    },
  );
  const planned = shares.filter(({ plans }) => plans.length > 0);
  return {
    name: label ?? entries[0]?.name ?? "",
    label,
    ids: [...new Set(entries.flatMap(({ person }) => person ?? []))],
    machines: machines.sort((a, b) => (b.made_utc ?? "").localeCompare(a.made_utc ?? "")),
    spend: mergeSpendRows(shares.flatMap(({ summary }) => summary.spend ?? [])),
    plans: chooseDistinct(planned).flatMap(({ plans }) => plans),
    applied: mergeApplied(shares),
  };
}

/**
 * Chooses shares that cover different work, preferring one for all projects, and then the newest. A share is left out
 * if a chosen one has the same machine and project, or if the chosen ones hold most of its conversations.
 */
function chooseDistinct<T extends Share>(shares: T[], areAtOnce = (_a: T, _b: T): boolean => true): T[] {
  // The chosen shares, indexed by their machines and by their conversations.
  const chosen = new Map<string | undefined, T[]>();
  const hasProject = ({ entry }: T): number => Number(Boolean(entry.project));
  return shares
    .toSorted((a, b) => hasProject(a) - hasProject(b))
    .filter((share) => {
      const {
        entry: { machine, project },
        conversations,
      } = share;
      const findRivals = (id: string | undefined): T[] => chosen.get(id)?.filter((one) => areAtOnce(one, share)) ?? [];
      const isCovered = machine && findRivals(machine).some(({ entry }) => !entry.project || entry.project === project);
      if (isCovered || 2 * conversations.filter((id) => findRivals(id)[0]).length > conversations.length) return false;
      for (const id of [machine, ...conversations]) chosen.getOrInsert(id, []).push(share);
      return true;
    });
}

function mergeApplied(shares: Share[]): Person["applied"] {
  const months = shares.flatMap((share) => share.months.map((month) => ({ ...share, ...month })));
  const chosen = chooseDistinct(months, (a, b) => a.since < b.until && b.since < a.until);
  const nameLever = ({ lever, client }: ExportedLever): string => `${lever} ${client}`;
  const newest = Array.from(Map.groupBy(shares, ({ entry }) => entry.machine).values(), ([share]) => share);
  const on = new Set(newest.flatMap((share) => share?.months.at(-1)?.applied.map(nameLever) ?? []));
  const rows = chosen.flatMap(({ entry, applied }) => applied.map((row) => ({ entry, row })));
  return Array.from(
    Map.groupBy(rows, ({ row }) => nameLever(row)),
    ([name, own]) => {
      const [first] = own.map(({ row }) => row).sort((a, b) => a.applied_utc.localeCompare(b.applied_utc));
      const amounts = own.map(({ row: { conversations, predicted_saving_usd, realised_saving_usd } }) => ({
        conversations,
        ...(predicted_saving_usd && { predicted_saving_usd }),
        ...(realised_saving_usd !== undefined && { realised_saving_usd }),
      }));
      // Each month repeats what was planned, so that counts once for each machine.
      const planned = new Map(own.map(({ entry, row }) => [entry.machine, row.planned_monthly_saving_usd]));
      const monthly = [...planned.values()].flatMap((range) => (range ? { planned_monthly_saving_usd: range } : []));
      return { ...(first as ExportedLever), ...addUp(amounts), ...addUp(monthly), is_on: on.has(name) };
    },
  );
}

function warnOfOlderExports(older: Share[], terms: MergeTerms): string[] {
  const twins = older.flatMap(({ entry, twin }) =>
    twin
      ? `${entry.name} overlaps ${twin}. It is of version 1, so of each day that they share, the fuller totals are counted once.`
      : [],
  );
  const pooled = older.flatMap(({ entry, summary: { label, people = [] } }) =>
    label === undefined && people.length > 1
      ? `${entry.name} holds the totals of ${people.length} people, and counts as one engineer. Merge their own exports.`
      : [],
  );
  const days = older.flatMap(({ entry, summary, twin }) =>
    twin ? [] : [...new Set(summary.spend?.map(({ day }) => day))].map((day) => ({ day, entry })),
  );
  // Different labels say that the exports are different people's.
  const unsure = [...Map.groupBy(days, ({ day }) => day).values()].flatMap((own) => {
    const byLabel = Map.groupBy(own, ({ entry }) => foldLabel(entry.label ?? ""));
    return byLabel.has("") && own.length > 1 ? own : [...byLabel.values()].filter((same) => same.length > 1).flat();
  });
  const listNames = (all: { entry: CollectedHistory }[]): string => {
    const names = [...new Set(all.map(({ entry }) => entry.name))];
    return (
      names.slice(0, NAMED_FILES).join(", ") +
      (names.length > NAMED_FILES ? ` and ${names.length - NAMED_FILES} more` : "")
    );
  };
  return [
    ...twins,
    ...pooled,
    ...(unsure.length > 0
      ? [
          `${listNames(unsure)}: version 1 does not say which conversations an export holds. Their days overlap and their totals differ, so they are added up, and any conversation that they share is counted twice. Export again with this release.`,
        ]
      : []),
    ...(older.length > 0 && isLimited(terms)
      ? [
          `${listNames(older)}: version 1 is cut by whole days. Where that leaves out spend, its causes are in proportion, and its holdout and decisions are left out.`,
        ]
      : []),
  ];
}

/** A merged report's figures for finance: who spent what in a period, against the one before, and what was saved. */
import { type Spend, type SpendRow, totalOf } from "../../ledger/spend.ts";
import { addDays, dayOf } from "../../lib/local-time.ts";
import { median, sum } from "../../lib/statistics.ts";
import { breakDown } from "../report/breakdown.ts";
import { countDays, findLoggedPeriod, findPeriodBefore, type Period } from "../report/period.ts";
import type { Report } from "../report/report.ts";
import type { PersonSpend } from "../report/summary.ts";
import { addUpSavings, type LeverUse, type StatementSavings, totalSavings } from "./savings.ts";
import { findMembers, findTeam, type Roster } from "./teams.ts";

/** All that the exports say of one person, with their machines added up. */
export interface StatementPerson {
  name: string;
  /** The ids that `identifyPerson` derives from the person's e-mail addresses. */
  ids: string[];
  /** The spend of every day, and not only of the period. */
  spend: SpendRow[];
  /** The last day that the person's exports cover or, if those do not say, their last day of use. */
  reportedThrough?: string;
  levers: LeverUse[];
}

export interface Statement extends GroupCost {
  period: Period;
  previous_period: Period;
  median_per_engineer_usd: number | undefined;
  /** The change for the people whose records cover both periods. Undefined if there are none. */
  like_for_like: { engineers: number; change: number } | undefined;
  savings: StatementSavings;
  /** Undefined without `--teams`. Teams and people are dearest first. */
  teams: (GroupCost & { team: string })[] | undefined;
  people: PersonCost[];
  /** The people whose exports end well before the period does, latest first. */
  stopped: (Pick<PersonCost, "person" | "team"> & { reported_through: string })[];
  /** The people in the teams file who have no export. */
  never_reported: Pick<PersonCost, "person" | "team">[];
}

export interface PeriodSpend {
  spend_usd: number | null;
  unpriced_requests: number;
  previous_spend_usd: number;
  /** A fall is negative. Undefined where most of the spend is by people whose records begin too late to compare. */
  change: number | undefined;
  realised_saving_usd: number | undefined;
}

export interface GroupCost extends PeriodSpend {
  /** How many people made a request in the period. */
  active_engineers: number;
  per_engineer_usd: number | undefined;
}

export interface PersonCost extends PeriodSpend {
  person: string;
  team: string | undefined;
  requests: number;
  levers: { lever: string; by_policy: boolean }[];
}

interface Account extends StatementPerson {
  team: string | undefined;
  current: Spend;
  previous: Spend;
  /** The person's records begin early enough for the previous period to be compared. */
  reachesBack: boolean;
  hasStopped: boolean;
}

/** A machine exports only when it is used, so a gap of up to this many days is taken for time off. */
export const QUIET_DAYS = 7;

export interface StatedReport extends Report {
  statement: Statement;
  /** What the merge left out, and what it may have counted twice. */
  skipped_files?: unknown[];
  warnings?: string[];
}

/** Adds the statement to a report. A report with no period is empty, and gets a statement for today. */
export function addStatement<Base extends Report>(
  report: Base,
  people: StatementPerson[],
  roster?: Roster,
): Base & StatedReport {
  const today = dayOf(Date.now());
  const { period = { from: today, to: today } } = report;
  const listByTeam = (teams: Roster): PersonSpend[] =>
    people.map((person) => ({ label: findTeam(teams, person), ...sumPeriod(person.spend, period) }));
  return {
    ...report,
    ...(roster &&
      report.breakdown?.by === "team" && { breakdown: breakDown("team", { rows: [], people: listByTeam(roster) }) }),
    statement: buildStatement(people, period, roster),
  };
}

export function buildStatement(people: StatementPerson[], period: Period, roster?: Roster): Statement {
  const before = findMonthsBefore(period) ?? findPeriodBefore(period);
  const accounts = people
    .map((person) => openAccount(person, period, before, roster))
    .sort((a, b) => (b.current.cost_usd ?? 0) - (a.current.cost_usd ?? 0) || a.name.localeCompare(b.name));
  const steady = accounts.filter(({ reachesBack, hasStopped }) => reachesBack && !hasStopped);
  const steadyChange = addUpCost(steady).change;
  const reporting = new Set(roster && people.flatMap((person) => findMembers(roster, person)));
  const absent = roster?.members.filter((member) => member.team && !reporting.has(member)) ?? [];
  return {
    period,
    previous_period: before,
    ...addUpGroup(accounts),
    median_per_engineer_usd: median(accounts.filter(isActive).flatMap(({ current }) => current.cost_usd ?? [])),
    like_for_like: steadyChange === undefined ? undefined : { engineers: steady.length, change: steadyChange },
    savings: addUpSavings(people.map(({ levers }) => levers)),
    teams:
      roster &&
      [...Map.groupBy(accounts, ({ team = "" }) => team)]
        .map(([team, members]) => ({
          team,
          ...addUpGroup(members),
        }))
        .sort((a, b) => (b.spend_usd ?? 0) - (a.spend_usd ?? 0)),
    people: accounts.map(describePerson),
    stopped: accounts
      .filter(({ hasStopped }) => hasStopped)
      .map(({ name, team, reportedThrough = "" }) => ({ person: name, team, reported_through: reportedThrough }))
      .sort((a, b) => b.reported_through.localeCompare(a.reported_through)),
    never_reported: [
      ...new Map(absent.map(({ names, team }) => [`${names}`, { person: names[0] ?? "", team }])).values(),
    ],
  };
}

/** Counts the calendar months in a period. Undefined unless it consists of whole months. */
export function countWholeMonths({ from, to }: Period): number | undefined {
  const numberMonth = (day: string): number => 12 * Number(day.slice(0, 4)) + Number(day.slice(5, 7));
  const next = addDays(to, 1);
  return from.endsWith("-01") && next.endsWith("-01") ? numberMonth(next) - numberMonth(from) : undefined;
}

/** Whole months are compared with as many whole months, whatever their lengths. */
function findMonthsBefore(period: Period): Period | undefined {
  const months = countWholeMonths(period);
  if (!months) return undefined;
  const start = new Date(period.from);
  start.setUTCMonth(start.getUTCMonth() - months);
  return { from: start.toISOString().slice(0, 10), to: addDays(period.from, -1) };
}

function openAccount(person: StatementPerson, period: Period, before: Period, roster?: Roster): Account {
  const logged = findLoggedPeriod(person.spend);
  const reportedThrough = person.reportedThrough ?? logged?.to;
  const lastDue = [period.to, dayOf(Date.now())].sort()[0] as string;
  // A period can begin with a weekend or a holiday, on which nobody has records.
  const slack = Math.min(QUIET_DAYS, Math.floor(countDays(before) / 7));
  return {
    ...person,
    reportedThrough,
    team: roster && findTeam(roster, person),
    current: sumPeriod(person.spend, period),
    previous: sumPeriod(person.spend, before),
    reachesBack: logged !== undefined && logged.from <= addDays(before.from, slack),
    hasStopped: reportedThrough !== undefined && reportedThrough < addDays(lastDue, -QUIET_DAYS),
  };
}

function sumPeriod(rows: SpendRow[], { from, to }: Period): Spend {
  return totalOf(rows.filter(({ day }) => day >= from && day <= to));
}

function describePerson(account: Account): PersonCost {
  const uses = [
    ...Map.groupBy(
      account.levers.filter(({ is_on }) => is_on),
      ({ lever }) => lever,
    ),
  ].sort(([a], [b]) => a.localeCompare(b));
  return {
    person: account.name,
    team: account.team,
    requests: account.current.requests,
    ...addUpCost([account]),
    levers: uses.map(([lever, same]) => ({ lever, by_policy: same.some(({ by_policy }) => by_policy) })),
  };
}

function addUpGroup(accounts: Account[]): GroupCost {
  const cost = addUpCost(accounts);
  const active = accounts.filter(isActive).length;
  return {
    ...cost,
    active_engineers: active,
    per_engineer_usd: active > 0 && cost.spend_usd !== null ? cost.spend_usd / active : undefined,
  };
}

function addUpCost(accounts: Account[]): PeriodSpend {
  const { cost_usd: spend, unpriced_requests } = totalOf(accounts.map(({ current }) => current));
  const previous = sum(accounts.map((account) => account.previous.cost_usd ?? 0));
  const late = sum(accounts.map(({ reachesBack, current }) => (reachesBack ? 0 : (current.cost_usd ?? 0))));
  const isComparable = spend !== null && late <= spend / 2 && accounts.some(({ reachesBack }) => reachesBack);
  return {
    spend_usd: spend,
    unpriced_requests,
    previous_spend_usd: previous,
    change: isComparable && previous > 0 ? spend / previous - 1 : undefined,
    realised_saving_usd: totalSavings(accounts.flatMap(({ levers }) => levers)).realised_usd,
  };
}

function isActive({ current }: Account): boolean {
  return current.requests > 0;
}

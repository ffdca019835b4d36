/** A statement, in words, tables and charts. It is read by people who have never run the program. */
import { estimatedShare, estimatedUsd, type Figure, measured } from "../../core/figure.ts";
import { dollars, grouped, percent } from "../../lib/format.ts";
import { plural } from "../../lib/text.ts";
import { type Cell, type Figures, type Page, type Section, type Table, text } from "../../view/page.ts";
import { nameClient } from "../forecast/plan-sections.ts";
import { summariseHoldout } from "../holdout/section.ts";
import { describePrices } from "../ledger.ts";
import {
  buildCausesSections,
  describeChange,
  describePeriod,
  listCostNotes,
  showChange,
  showCost,
} from "../report/opening.ts";
import type { Period } from "../report/period.ts";
import type { Reporters } from "../report/summary.ts";
import { buildBreakdownSection, buildTrendChart } from "../report/usage-sections.ts";
import { describeLevers } from "./lever-words.ts";
import {
  countWholeMonths,
  type PeriodSpend,
  type PersonCost,
  QUIET_DAYS,
  type StatedReport,
  type Statement,
} from "./statement.ts";
import { NO_TEAM } from "./teams.ts";

type OptionalSection = Section | false | undefined;
/** A column's title, as in `Table`, and its cell in a row. A column that is false is left out. */
type Column<Row> = [title: string, cell: (row: Row) => Cell] | false;

const PEOPLE_ON_A_SCREEN = 10;
const NAMES_IN_A_LINE = 20;
/** What a table shows for an unknown amount. */
const BLANK = "–";

/** Makes the page for a file that is sent to finance, and printed. */
export function buildStatementDocument(report: StatedReport, reporters: Reporters): Page {
  return composePage(report, [
    ...draftSections(report, reporters),
    buildModelsSection(report),
    !hasOwnTable(report) && buildAskedSection(report),
    buildPeopleSection(report),
    buildNotesSection(report),
  ]);
}

/** Makes the terminal's page, which also has each lever's tables. With `--by`, it has only the spend and that table. */
export function buildStatementPage(report: StatedReport, reporters: Reporters): Page {
  const by = report.breakdown?.by;
  const sections = by
    ? [buildSpendSection(report), buildAskedSection(report)]
    : [
        ...draftSections(report, reporters),
        buildPeopleSection(report, PEOPLE_ON_A_SCREEN),
        ...Object.values(reporters).flatMap((reporter) => reporter.render(report, "").sections),
      ];
  const next = [text("To see what would lower this bill, run:", "verdict"), text(report.next_command, "command")];
  return composePage(report, [...sections, buildNotesSection(report), !by && { title: "Next step", blocks: next }]);
}

function composePage({ scope, statement }: StatedReport, sections: OptionalSection[]): Page {
  return {
    title: `Coding agent spend, ${namePeriod(statement.period)}`,
    subtitle: scope,
    explainsFigures: true,
    sections: sections.filter((one) => typeof one === "object"),
  };
}

function draftSections(report: StatedReport, reporters: Reporters): OptionalSection[] {
  return [
    buildSpendSection(report),
    buildTeamsSection(report),
    ...buildCausesSections(report, ""),
    buildSavingsSection(report, reporters),
    buildHoldoutSection(report),
    buildReportingSection(report),
  ];
}

function buildSpendSection(report: StatedReport): Section {
  const { statement, skipped_files: skipped = [], warnings = [] } = report;
  const { active_engineers: active, median_per_engineer_usd: median, like_for_like: steady, savings } = statement;
  const items: Figures["items"] = [
    { label: "Spend", value: showSpend(statement), note: `${grouped(report.usage.totals.requests ?? 0)} requests` },
    describeOverallChange(report),
    {
      label: "Per active engineer",
      value: measured(statement.per_engineer_usd, dollars, statement.unpriced_requests > 0),
      note: plural(active, "engineer") + (median === undefined ? "" : `; median ${dollars(median)}`),
    },
  ];
  if (savings.realised_usd !== undefined) {
    const note = `an estimate, ${showShare(savings.realised_usd, statement, estimatedShare)} of spend; ${estimatedUsd(savings.predicted_usd)} predicted`;
    items.push({ label: "Realised saving", value: estimatedUsd(savings.realised_usd), note });
  }
  const missing = statement.stopped.length + statement.never_reported.length;
  return {
    title: "Spend",
    blocks: [
      { kind: "figures", items },
      steady &&
        `${showChange(steady.change)}` !== `${showChange(statement.change)}` &&
        text(
          `For the ${plural(steady.engineers, "engineer")} whose records cover both periods, spend is ${showChange(steady.change)}.`,
        ),
      missing > 0 &&
        text(`Spend may be higher: ${plural(missing, "person is", "people are")} not reporting.`, "warning"),
      skipped.length > 0 &&
        text(`Spend may be higher: ${plural(skipped.length, "file")} could not be read as an export.`, "warning"),
      ...warnings.map((warning) => text(warning, "note")),
      ...listCostNotes(report),
      buildTrendChart({ ...report, period: statement.period }),
    ],
  };
}

/** A period that holds all of the records has nothing before it, so its last days are compared instead. */
function describeOverallChange({ statement, change: recent }: StatedReport): Figures["items"][number] {
  const { period, change, previous_spend_usd: usd, previous_period: before } = statement;
  if (recent && usd === 0 && !countWholeMonths(period)) return describeChange(recent, period);
  const amount = `${dollars(usd)} in ${namePeriod(before)}`;
  const note = change === undefined ? `the records show ${amount}, and may not cover all of it` : `from ${amount}`;
  return { label: "Change", value: showChange(change), note };
}

function buildTeamsSection({ statement }: StatedReport): OptionalSection {
  const { teams, people, savings } = statement;
  if (!teams) return undefined;
  const total = { ...statement, team: "Total" };
  const table = tabulate(
    [...teams, total],
    [
      ["team", ({ team }) => team],
      ...listCostColumns(statement),
      [">active engineers", (row) => measured(row.active_engineers)],
      [">per engineer", (row) => blankIfUnknown(measured(row.per_engineer_usd, dollars, row.unpriced_requests > 0))],
      savings.realised_usd !== undefined && [">saved", (row) => blankIfUnknown(estimatedUsd(row.realised_saving_usd))],
    ],
  );
  const strays = people.filter(({ team }) => team === NO_TEAM).map(({ person }) => person);
  return {
    title: "By team",
    blocks: [
      { ...table, hasTotal: true },
      strays.length > 0 && text(`The list of teams gives none for: ${listNames(strays)}.`, "note"),
    ],
  };
}

function buildSavingsSection(report: StatedReport, reporters: Reporters): Section {
  const { statement } = report;
  const { levers, ...total } = statement.savings;
  const rows = levers.map((row) => ({
    ...row,
    name: `${row.lever} on ${nameClient(row.client)}`,
    users: `${row.people} of ${statement.people.length}${row.by_policy > 0 ? `, ${row.by_policy} by policy` : ""}`,
  }));
  const table = tabulate(
    [...rows, { ...total, name: "Total", users: "" }],
    [
      ["lever", ({ name }) => name],
      [">realised", (row) => blankIfUnknown(estimatedUsd(row.realised_usd))],
      [">share", (row) => blankIfUnknown(showShare(row.realised_usd, statement, estimatedShare))],
      [">predicted", (row) => blankIfUnknown(estimatedUsd(row.predicted_usd))],
      ["on for", ({ users }) => users],
    ],
  );
  const unproven = rows.filter((row) => row.without_evidence > 0);
  const own = Object.entries(reporters).flatMap(([id, reporter]) => {
    const figures = reporter.render(report, "").figures?.map(({ label, value }) => `${label.toLowerCase()} ${value}`);
    return figures ? text(`Counted apart, from the log of ${id}: ${figures.join(", ")}.`) : [];
  });
  const purposes = describeLevers(levers.map(({ lever }) => lever));
  return {
    title: "Savings by lever",
    blocks: [
      rows.length > 0 ? { ...table, hasTotal: true } : text("No export shows a lever that was applied."),
      ...own,
      rows.length > 0 &&
        text(
          `A lever is one change that lowers the bill${purposes.length > 0 ? ": " : ""}${purposes.join("; ")}.`,
          "note",
        ),
      unproven.length > 0 &&
        text(
          `A saving counts only where the logs show it. It is not yet known for ${unproven.map((row) => `${row.without_evidence} of those with ${row.name}`).join(", ")}.`,
          "note",
        ),
    ],
  };
}

/** The saving is stated for all of the compared conversations, so that its share has the same base as the others. */
function buildHoldoutSection({ holdout, statement }: StatedReport): OptionalSection {
  if (!holdout) return undefined;
  const { saving_usd: each, conversations } = holdout;
  const showTotal = (usd: number): string =>
    `${estimatedUsd(usd * conversations.gated)} (${showShare(usd * conversations.gated, statement, estimatedShare)} of spend)`;
  return {
    title: "The holdout's result",
    blocks: [
      ...summariseHoldout(holdout),
      each &&
        text(
          `By this comparison the levers saved ${showTotal(each.mean)}. The 95% interval is ${showTotal(each.low)} to ${showTotal(each.high)}.`,
        ),
      text(
        "The holdout is a random share of conversations that the levers leave alone. It is a check on the savings above, and does not add to them.",
        "note",
      ),
    ],
  };
}

function buildReportingSection({ statement }: StatedReport): OptionalSection {
  const rows = [
    ...statement.stopped,
    ...statement.never_reported.map((one) => ({ ...one, reported_through: "never" })),
  ];
  const table = tabulate(rows, [
    ["person", ({ person }) => person],
    !!statement.teams && ["team", ({ team = "" }) => team],
    ["last reported", (row) => row.reported_through],
  ]);
  const rule = `Their records end more than ${QUIET_DAYS} days before the period does. They may be away, have left, or be spending unseen.`;
  return {
    title: "Who has stopped reporting",
    blocks: rows.length > 0 ? [table, statement.stopped.length > 0 && text(rule, "note")] : [text("Nobody.")],
  };
}

function buildModelsSection({ usage, statement }: StatedReport): OptionalSection {
  const rows = usage.by_model.toSorted((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0));
  const table = tabulate(rows, [
    ["model", ({ model }) => model],
    [">spend", showCost],
    [">share", (row) => blankIfUnknown(showShare(row.cost_usd, statement))],
    [">requests", (row) => measured(row.requests)],
  ]);
  const bars = rows.map((row) => ({ from: 0, to: row.cost_usd ?? 0 }));
  return rows.length > 0 && { title: "By model", blocks: [{ ...table, bars }] };
}

/** The table that `--by` asks for. */
function buildAskedSection(report: StatedReport): OptionalSection {
  const { breakdown } = report;
  if (!hasOwnTable(report)) return breakdown && buildBreakdownSection(breakdown, report, "");
  return breakdown?.by === "team" ? buildTeamsSection(report) : buildPeopleSection(report);
}

/**
 * Whether the statement already has the table that `--by` asks for. An older export of merged exports counts as one
 * person in the statement, so only the breakdown shows its people apart.
 */
function hasOwnTable({ breakdown, statement }: StatedReport): boolean {
  const names = new Set(statement.people.map(({ person }) => person));
  return (
    breakdown?.by === "team" ||
    (breakdown?.by === "person" && breakdown.rows.every(({ person = "" }) => names.has(person)))
  );
}

function buildPeopleSection({ statement }: StatedReport, most = Infinity): Section {
  const { people, teams, savings } = statement;
  const listLevers = ({ levers }: PersonCost): string =>
    levers.map(({ lever, by_policy }) => `${lever}${by_policy ? "*" : ""}`).join(", ") || "none";
  const table = tabulate(people.slice(0, most), [
    ["person", ({ person }) => person],
    ...listCostColumns(statement),
    !!teams && ["team", ({ team = "" }) => team],
    savings.levers.length > 0 && ["levers on", listLevers],
  ]);
  return {
    title: "By engineer",
    blocks: [
      table,
      savings.levers.some(({ by_policy }) => by_policy > 0) && text("* Set by the organisation's policy.", "note"),
      people.length > most && text(`For the other ${people.length - most}, pass --by person.`, "note"),
    ],
  };
}

function buildNotesSection({ prices_date: date, own_price_conversations: repriced, statement }: StatedReport): Section {
  const notes = [
    `Spend is the usage that the agents logged from ${statement.period.from} to ${statement.period.to}, in US dollars ${describePrices(date, repriced)}. It is not an invoice: on a subscription, dollars stand for usage and are not what you pay.`,
    `Every share is of this period's spend, ${showSpend(statement)}. An active engineer made at least one request in the period.`,
    `A figure with ~ is estimated, one with + leaves out requests that have no price, and ${BLANK} is unknown.`,
  ];
  return { title: "Basis", blocks: notes.map((note) => text(note, "note")) };
}

function listCostColumns(statement: Statement): Column<PeriodSpend>[] {
  return [
    [">spend", showSpend],
    [">share", (row) => blankIfUnknown(showShare(row.spend_usd, statement))],
    statement.change !== undefined && [">change", (row) => blankIfUnknown(showChange(row.change))],
  ];
}

function tabulate<Row>(rows: Row[], columns: Column<Row>[]): Table {
  const shown = columns.filter((column) => column !== false);
  return {
    kind: "table",
    titles: shown.map(([title]) => title),
    rows: rows.map((row) => shown.map(([, cell]) => cell(row))),
  };
}

function showSpend({ spend_usd, unpriced_requests }: PeriodSpend): Figure {
  return showCost({ cost_usd: spend_usd, unpriced_requests });
}

/** Shows an amount as a share of the period's spend, which is the base of every share on the page. */
function showShare(
  usd: number | null | undefined,
  { spend_usd: base }: Statement,
  show = (share: number | undefined): Figure => measured(share, percent),
): Figure {
  return show(typeof usd === "number" && base ? usd / base : undefined);
}

function blankIfUnknown(figure: Figure): Cell {
  return figure.basis === "unavailable" ? BLANK : figure;
}

function namePeriod(period: Period): string {
  return countWholeMonths(period) === 1
    ? new Date(period.from).toLocaleDateString("en-GB", { month: "long", year: "numeric", timeZone: "UTC" })
    : describePeriod(period);
}

function listNames(names: string[]): string {
  const more = names.length - NAMES_IN_A_LINE;
  return names.slice(0, NAMES_IN_A_LINE).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

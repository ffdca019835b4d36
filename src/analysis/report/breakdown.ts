/** The bill divided in the way that `--by` names. Its rows add up to the bill. */
import { type Spend, type SpendRow, totalOf } from "../../ledger/spend.ts";
import { type ConversationSpend, compareSpend } from "./conversations.ts";
import { nameCalendarUnit } from "./period.ts";
import type { PersonSpend } from "./summary.ts";

export const GROUPINGS = [
  "hour",
  "day",
  "week",
  "month",
  "project",
  "conversation",
  "model",
  "client",
  "route",
  "person",
  "team",
] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** The extra columns of a conversation's row. In CSV, newer columns follow the amounts, so that no column moves. */
const CONVERSATION_COLUMNS = ["started", "project", "client"] as const;
const LATER_COLUMNS = ["session_id", "started_at", "branch", "resume_command", "title"] as const;

type NameColumn = Grouping | (typeof CONVERSATION_COLUMNS | typeof LATER_COLUMNS)[number];

/** A row has its name under the grouping's own key. */
export type BreakdownRow = Spend & Partial<Record<NameColumn, string>>;

export interface Breakdown {
  by: Grouping;
  rows: BreakdownRow[];
}

export interface BreakdownSources {
  rows: SpendRow[];
  conversations?: ConversationSpend[];
  /** What levers spent on requests that no client logs. */
  ownSpend?: SpendRow[];
  /** Each person's spend, labelled with their name, or with their team's when grouping by team. */
  people?: PersonSpend[];
  /** The bill by a grouping that a lever has worked out. */
  byLever?: Map<string, Spend>;
  byHour?: Map<string, Spend>;
}

const OWN_REQUESTS = "(token-optimizer's own requests)";

/** Divides the bill. Hours, days, weeks and months are in time order, and other rows are dearest first. */
export function breakDown(by: Grouping, sources: BreakdownSources): Breakdown {
  const { rows, conversations = [], ownSpend = [], people = [], byLever = [], byHour = [] } = sources;
  const group = <Row extends Spend>(members: Row[], name: (row: Row) => string): BreakdownRow[] =>
    [...Map.groupBy(members, name)].map(([key, own]) => ({ [by]: key, ...totalOf(own) }));
  const rank = (...lists: BreakdownRow[][]): Breakdown => ({ by, rows: lists.flat().sort(compareSpend) });
  const own = group(ownSpend, () => OWN_REQUESTS);

  switch (by) {
    case "hour":
      return { by, rows: [...Array.from(byHour, ([hour, spend]) => ({ hour, ...spend })), ...own] };
    case "model":
    case "client":
      return rank(group(rows, (row) => row[by]));
    case "route":
      return rank(
        Array.from(byLever, ([route, spend]) => ({ route, ...totalOf([spend]) })),
        own,
      );
    case "person":
    case "team":
      return rank(group(people, ({ label }) => label ?? "(no label)"));
    case "project":
      return rank(
        group(conversations, ({ project }) => project ?? "(unknown)"),
        own,
      );
    case "conversation":
      return rank(
        conversations.map(({ id, ...rest }) => ({ conversation: id, ...rest })),
        own,
      );
    default:
      return {
        by,
        rows: group(
          rows.toSorted((a, b) => (a.day < b.day ? -1 : 1)),
          ({ day }) => nameCalendarUnit(day, by),
        ),
      };
  }
}

/** A header and plain values, under the names that JSON has. */
export function tabulateBreakdown({ by, rows }: Breakdown): (string | number | null | undefined)[][] {
  const amounts = Object.keys(totalOf([])) as (keyof Spend)[];
  const hasTitles = rows.some((row) => "title" in row);
  const later = LATER_COLUMNS.filter((column) => hasTitles || column !== "title");
  const columns = by === "conversation" ? [by, ...CONVERSATION_COLUMNS, ...amounts, ...later] : [by, ...amounts];
  return [columns, ...rows.map((row) => columns.map((column) => row[column]))];
}

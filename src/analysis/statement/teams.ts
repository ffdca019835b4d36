/** Who is in which team, from the CSV that `--teams` names. */
import { basename } from "node:path";
import { type CsvRow, DELIMITERS, parseCsv, readSpreadsheetText } from "../../lib/csv.ts";
import { UserError } from "../../lib/errors.ts";
import { identifyPerson } from "../team/identity.ts";

export interface Roster {
  path: string;
  members: RosterMember[];
  /** The members, keyed by each of their names as `foldName` gives it, and by the id of each e-mail address. */
  byName: Map<string, RosterMember[]>;
}

export interface RosterMember {
  /** The cells that could be the label of the member's export. There is at least one. */
  names: string[];
  team: string | undefined;
  line: number;
}

/** How a person is looked up in the roster. The name is their export's label, or else its file's name. */
interface Identity {
  name: string;
  ids: string[];
}

interface Header {
  row: CsvRow;
  team: number;
  people: number[];
}

export const NO_TEAM = "(no team)";

const MAX_BYTES = 16 * 1024 * 1024;
/** Headings in lower case, with their letters only. Of several columns, the one that matches first holds the team. */
const TEAM_HEADINGS = [/^teams?(name)?$/, /^(squad|group)(name)?$/, /^(department|dept)(name)?$/, /^costcent(re|er)$/];
const PERSON_HEADING =
  /^((person|engineer|employee|developer|member|user)(name|email)?|(full|display)?name|(work)?e?mail(address)?|label|login)$/;

/** Reads the teams file. Titles above the header, and other columns, are ignored. */
export function readRoster(path: string): Roster {
  const text = readSpreadsheetText(path, MAX_BYTES);
  for (const delimiter of DELIMITERS) {
    const rows = parseCsv(text, delimiter);
    const header = rows.values().map(parseHeader).find(Boolean);
    if (header) return listMembers(path, header, rows.slice(rows.indexOf(header.row) + 1));
  }
  throw new UserError(`${path} needs a header row with a column named person, name or email, and one named team`);
}

/**
 * Finds a person's rows, which must agree on the team. An address is tried first, since two people can share a name.
 */
export function findMembers({ path, byName }: Roster, { name, ids }: Identity): RosterMember[] {
  const members =
    [ids, [foldName(name)], [foldName(basename(name).replace(/\.json$/i, ""))]]
      .map((keys) => keys.flatMap((key) => byName.get(key) ?? []))
      .find((found) => found.length > 0) ?? [];
  const [first, ...others] = members.filter(({ team }) => team);
  const other = others.find(({ team }) => team !== first?.team);
  if (first && other) {
    throw new UserError(
      `${path}: ${name} is in ${first.team} on line ${first.line} and in ${other.team} on line ${other.line}. Keep one of them`,
    );
  }
  return members;
}

export function findTeam(roster: Roster, person: Identity): string {
  return findMembers(roster, person).find(({ team }) => team)?.team ?? NO_TEAM;
}

function parseHeader(row: CsvRow): Header | undefined {
  const headings = row.cells.map((cell) => foldName(cell).replace(/\P{L}/gu, ""));
  const team = TEAM_HEADINGS.map((form) => headings.findIndex((one) => form.test(one))).find((index) => index >= 0);
  const people = headings.flatMap((one, index) => (PERSON_HEADING.test(one) ? index : []));
  return team !== undefined && people.length > 0 ? { row, team, people } : undefined;
}

/** Reads the members from the rows. A team is spelled as in the first row that names it. */
function listMembers(path: string, header: Header, rows: CsvRow[]): Roster {
  const spellings = new Map<string, string>();
  const members = rows.flatMap((row): RosterMember[] => {
    const { cells, line } = row;
    if (cells.slice(header.row.cells.length).some(Boolean)) {
      throw new UserError(`${path}:${line}: more cells than the header has. Put a name that has a comma in quotes`);
    }
    if (cells.some((cell) => /^"[^"]*$/.test(cell))) throw new UserError(`${path}:${line}: a quote is not closed`);
    const names = header.people.flatMap((column) => cells[column] || []);
    if (names.length === 0 || parseHeader(row)) return [];
    const team = cells[header.team]?.normalize().replace(/\s+/g, " ");
    return [{ names, team: team ? spellings.getOrInsert(foldName(team).replace(/\.$/, ""), team) : undefined, line }];
  });
  if (!members.some(({ team }) => team)) throw new UserError(`${path} puts nobody in a team; fill in its team column`);
  const byName = new Map<string, RosterMember[]>();
  for (const member of members) {
    const names = member.names.map(foldName);
    const ids = names.filter((name) => name.includes("@")).map(identifyPerson);
    for (const key of new Set([...names, ...ids])) byName.getOrInsert(key, []).push(member);
  }
  return { path, members, byName };
}

/** Normalises a name, so that letter case, spacing, invisible characters and the kind of apostrophe do not matter. */
function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replaceAll("’", "'")
    .replace(/\s+/g, " ")
    .trim()
    .toLowerCase();
}

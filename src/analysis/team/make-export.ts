/** Makes an export's source from a ledger. */

import type { Conversation } from "../../core/ledger.ts";
import { PRICES_DATE, plainId, priceOf } from "../../core/prices.ts";
import type { Project } from "../../core/project.ts";
import type { Evidence, OwnSpendRow } from "../../ledger/capabilities.ts";
import type { LogScope } from "../../ledger/read.ts";
import type { TimeLimits } from "../../ledger/threads.ts";
import type { Config } from "../../levers/table.ts";
import { addDays, dayOf, findLocalTime } from "../../lib/local-time.ts";
import { shortHash } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import { countLines, type DecisionLine, type DecisionLog } from "../../store/log-reader.ts";
import { checkSavings } from "../applied/check.ts";
import { gatherEvidence } from "../evidence.ts";
import { planExport } from "../forecast/export-plan.ts";
import type { ExportedPlan } from "../forecast/exported-plan.ts";
import { gatherMembers, nameCohort } from "../holdout/groups.ts";
import type { OpenLedger } from "../ledger.ts";
import type { Reporters } from "../report/summary.ts";
import {
  cleanApplied,
  type ExportedConversation,
  type ExportedRequestKind,
  type ExportedRun,
  type ExportSource,
} from "./export-format.ts";
import { findUserEmail, identifyMachine, identifyPerson, identifyProject } from "./identity.ts";
import { type KindIndex, makeKey, packRuns, TIME } from "./runs.ts";

export type Owner = Pick<ExportSource, "origin" | "machine" | "person" | "project" | "label">;
type ExportScope = LogScope & TimeLimits;

/** Makes a source from this machine's logs, with the plan for them. */
export async function makeLocalSource(
  ledger: OpenLedger,
  project: Project<Config>,
  scope: ExportScope,
  reporters: Reporters,
  label: string | undefined,
): Promise<ExportSource> {
  const plan = await planExport(ledger, project, scope);
  return makeSource(ledger, project, scope, reporters, { ...identifyOwner(scope, Bun.env), label }, plan);
}

/** Our own log and the applied levers are this machine's, so a source from telemetry has neither. */
export async function makeSource(
  opened: OpenLedger,
  project: Project<Config>,
  scope: ExportScope,
  reporters: Reporters,
  owner: Owner,
  plan?: ExportedPlan,
): Promise<ExportSource> {
  const made = new Date();
  const isLocal = owner.origin === "logs";
  const { evidence, ownRows } = await gatherEvidence(opened, project, scope, isLocal ? reporters : {});
  // The log lines that belong to no conversation are grouped under one made-up id.
  const unassigned = shortHash(`${owner.machine} no conversation`);
  const lines = Map.groupBy(isLocal ? evidence.log.lines : [], ({ details }) => details.conversation ?? unassigned);
  const own = Map.groupBy(ownRows, ({ conversation }) => conversation ?? unassigned);
  const kinds = new Map<string, number>();
  const indexKind: KindIndex = (kind) => kinds.getOrInsert(JSON.stringify(kind), kinds.size);
  const cohorts = new Map<string, number>();

  const conversations = new Map<string, ExportedConversation>();
  for (const listed of evidence.ledger) {
    const conversation = { ...listed };
    const { id, client, prices } = conversation;
    const runs = packRuns(conversation, indexKind);
    if (runs.length === 0) continue;
    const log = { ...evidence.log, lines: lines.get(id) ?? [] };
    const [member] = gatherMembers([conversation], log, own.get(id) ?? []);
    conversations.set(id, {
      id,
      client,
      runs,
      own_prices: runs.some(({ model }) => prices && priceOf(model, prices) !== priceOf(model)) || undefined,
      levers: isLocal ? sumLevers(conversation, { ...evidence, log }, reporters) : undefined,
      member: member && { ...member, cohort: cohorts.getOrInsert(nameCohort(conversation), cohorts.size) },
    });
  }
  for (const [id, logged] of lines) {
    const spent = own.get(id) ?? [];
    const one = conversations.getOrInsert(id, { id: hashUnlessId(id), client: spent[0]?.client ?? "", runs: [] });
    one.decisions = countByDay(logged);
    one.runs.push(...spent.map((row) => packOwnSpend(row, id, indexKind)));
  }
  const all = [...conversations.values()];
  return {
    ...owner,
    made_utc: made.toISOString(),
    until: isLocal ? Math.min(scope.until ?? Infinity, made.getTime()) : undefined,
    prices_date: PRICES_DATE,
    plan,
    months: isLocal ? await checkMonths(opened, scope, evidence.log, all) : [],
    kinds: Array.from(kinds.keys(), (kind): ExportedRequestKind => JSON.parse(kind)),
    conversations: all,
  };
}

function identifyOwner({ root }: ExportScope, env: Env): Owner {
  const email = findUserEmail(env);
  return {
    origin: "logs",
    machine: identifyMachine(env),
    person: email && identifyPerson(email),
    project: root && identifyProject(root, env),
  };
}

/** Hashes anything that is not one of our ids, since a log that came with a repository could hold any text there. */
function hashUnlessId(id: string): string {
  return /^[0-9a-f]{16}$/.test(id) ? id : shortHash(id);
}

/** Undefined where every total is 0, as in most conversations. */
function sumLevers(
  one: Conversation,
  evidence: Evidence<Config>,
  reporters: Reporters,
): ExportedConversation["levers"] {
  const gathered = Object.values(reporters).map((reporter) => reporter.gather({ ...evidence, ledger: [one] }).totals);
  const totals = Object.assign({}, ...gathered);
  return /[1-9]/.test(JSON.stringify(totals)) ? totals : undefined;
}

function countByDay(lines: DecisionLine[]): ExportedConversation["decisions"] {
  const count = (own: DecisionLine[]): Record<string, number> =>
    Object.fromEntries(
      Array.from(
        Map.groupBy(own, ({ outcome }) => outcome),
        ([name, all]) => [name, countLines(all)],
      ),
    );
  return Object.fromEntries(
    Array.from(
      Map.groupBy(lines, ({ time }) => dayOf(time)),
      ([day, own]) => [day, count(own)],
    ),
  );
}

/** Packs a lever's own spend as a run. Such requests have a day, but no time. */
function packOwnSpend(row: OwnSpendRow, conversation: string, indexKind: KindIndex): ExportedRun {
  const { day, model, actor, requests, cost_usd: usd } = row;
  const tokens = [row.input_tokens, row.cache_write_tokens, 0, row.cache_read_tokens, row.output_tokens] as const;
  const key = makeKey(conversation, day, ...tokens);
  return {
    day,
    model: plainId(model),
    requests: [[key, findLocalTime(day, "12:00"), indexKind({ actor, requests }), ...tokens, usd]],
    causes: { [`other.${actor}`]: [0, usd ?? 0, 0] },
  };
}

async function checkMonths(
  opened: OpenLedger,
  scope: ExportScope,
  log: DecisionLog,
  conversations: ExportedConversation[],
): Promise<ExportSource["months"]> {
  const times = conversations.flatMap(({ runs }) => runs.flatMap(({ requests }) => requests[0]?.[TIME] ?? []));
  const end = Math.min(scope.until ?? Infinity, Date.now());
  const months: ExportSource["months"] = [];
  let since = Math.max(
    scope.since ?? 0,
    startMonth(
      times.reduce((a, b) => Math.min(a, b), end),
      0,
    ),
  );
  while (since < end) {
    const next = startMonth(since, 1);
    // The current month is left open-ended, so that its stored savings are found again tomorrow.
    const rows = await checkSavings(opened, { ...scope, since, until: next < end ? next : scope.until }, log);
    if (rows.length > 0) months.push({ since, until: Math.min(next, end), applied: rows.map(cleanApplied) });
    since = next;
  }
  return months;
}

/** The start of a time's month, or of the next. */
function startMonth(time: number, ahead: 0 | 1): number {
  const first = `${dayOf(time).slice(0, 7)}-01`;
  return findLocalTime(`${addDays(first, 31 * ahead).slice(0, 7)}-01`);
}

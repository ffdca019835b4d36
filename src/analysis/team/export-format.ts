/**
 * An export: totals for a reader, and the sources that a merge works them out from again. A source is one reading of one
 * machine's logs, or of one person's telemetry. It holds numbers, ids of ours and hashes, and no path or text.
 */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { ExportedPlanSchema } from "../forecast/exported-plan.ts";
import { WorkSchema } from "../holdout/groups.ts";
import type { ReportSummary } from "../report/summary.ts";

const Count = Type.Integer({ minimum: 0 });
/** Milliseconds since 1970. */
const Time = Type.Number({ minimum: -8e15, maximum: 8e15 });
const Flag = Type.Optional(Type.Boolean());
const RangeSchema = Type.Object({ low: Type.Number(), expected: Type.Number(), high: Type.Number() });

/** One request. `key` is the same in every export that holds it. `kind` is an index into its source's `kinds`. */
export type RequestRow = [
  key: number,
  time: number | null,
  kind: number,
  input: number,
  cacheWrite: number,
  cacheWrite1h: number,
  cacheRead: number,
  output: number,
  usd: number | null,
];

/** What a cause cost through cache reads, through other prompt tokens, and through output and fees. */
export type CauseCost = [read: number, fresh: number, output: number];

const KindSchema = Type.Object({
  actor: Type.String(),
  /** How many requests a row stands for. The default is one. */
  requests: Type.Optional(Count),
  /** The row is what a running total holds, so it changes as its conversation goes on. */
  total: Flag,
  estimated: Flag,
  /** The client logged the cost, which wins over any price. */
  billed: Flag,
  terms: Type.Optional(
    Type.Object({
      tier: Type.Optional(Type.String()),
      residency: Type.Optional(Type.String()),
      webSearches: Type.Optional(Count),
    }),
  ),
});

/** One conversation's requests to one model on one day. There are millions of rows, so `hasValidRows` checks them. */
const RunSchema = Type.Object({
  /** The day in the time zone of the machine that made the export. */
  day: Type.String(),
  model: Type.String(),
  requests: Type.Unsafe<RequestRow[]>(Type.Any()),
  /**
   * The costs, keyed by `cause.part`. If no request has a price, they follow the usual price ratios between kinds of
   * token.
   */
  causes: Type.Unsafe<Record<string, CauseCost>>(Type.Any()),
});

const ConversationSchema = Type.Object({
  /** The hash of the client's session id. */
  id: Type.String(),
  client: Type.String(),
  runs: Type.Array(RunSchema),
  own_prices: Flag,
  /** The outcomes in our log, by day. */
  decisions: Type.Optional(Type.Record(Type.String(), Type.Record(Type.String(), Count))),
  /** The levers' own totals. */
  levers: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
  /** The conversation's group, cost and work, for the comparison with the holdout. */
  member: Type.Optional(
    Type.Object({
      group: Type.Union([Type.Literal("gated"), Type.Literal("holdout")]),
      usd: Type.Number({ minimum: 0 }),
      cohort: Count,
      work: Type.Optional(WorkSchema),
    }),
  ),
});

const AppliedSchema = Type.Object({
  lever: Type.String(),
  client: Type.String(),
  applied_utc: Type.String(),
  by_policy: Flag,
  conversations: Count,
  predicted_saving_usd: Type.Optional(RangeSchema),
  planned_monthly_saving_usd: Type.Optional(RangeSchema),
  realised_saving_usd: Type.Optional(Type.Number()),
});

export const SourceSchema = Type.Object({
  origin: Type.Union([Type.Literal("logs"), Type.Literal("telemetry")]),
  /**
   * The machine, person and project are hashes. Telemetry has the person in place of a machine. `project` is absent in
   * an export of all projects.
   */
  machine: Type.String(),
  person: Type.Optional(Type.String()),
  project: Type.Optional(Type.String()),
  label: Type.Optional(Type.String()),
  made_utc: Type.String(),
  /** The end of the source's period. That is when the export was made, unless `--until` was earlier. */
  until: Type.Optional(Time),
  prices_date: Type.String(),
  kinds: Type.Array(KindSchema),
  conversations: Type.Array(ConversationSchema),
  plan: Type.Optional(ExportedPlanSchema),
  /** What the applied levers saved in each calendar month, or in the part of it that was exported. */
  months: Type.Array(Type.Object({ since: Time, until: Time, applied: Type.Array(AppliedSchema) })),
});

export type ExportSource = Static<typeof SourceSchema>;
export type ExportedConversation = Static<typeof ConversationSchema>;
export type ExportedRun = Static<typeof RunSchema>;
export type ExportedRequestKind = Static<typeof KindSchema>;
export type ExportedLever = Static<typeof AppliedSchema>;

/** An export of version 1 has only totals. It stays as it is inside an export of merged exports. */
export interface OlderSource {
  origin: "version 1";
  summary: ReportSummary;
}

export function hasValidRows({ conversations, kinds }: ExportSource): boolean {
  const isRequest = (row: unknown): boolean =>
    Array.isArray(row) &&
    row.length === 9 &&
    (row[1] === null || Math.abs(row[1]) < 8e15) &&
    kinds[row[2]] !== undefined &&
    row.every((value, place) => (value === null ? place === 1 || place === 8 : Number.isFinite(value) && value >= 0));
  const isCost = (cost: unknown): boolean => Array.isArray(cost) && cost.length === 3 && cost.every(Number.isFinite);
  const isRun = ({ requests, causes }: ExportedRun): boolean =>
    Array.isArray(requests) && requests.every(isRequest) && Boolean(causes) && Object.values(causes).every(isCost);
  return conversations.every(({ runs }) => runs.every(isRun));
}

/** Drops the descriptions, the profile's folder and every other key that the schema lacks. */
export function cleanApplied(row: ExportedLever): ExportedLever {
  return Value.Clean(AppliedSchema, structuredClone(row)) as ExportedLever;
}

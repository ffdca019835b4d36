/** What filled each window: its conversations, models and causes, ranked by what they count for against the limit. */
import type { Meter } from "../../core/meters.ts";
import type { StoredTimelines } from "../../ledger/history/stored-timelines.ts";
import { type Spend, totalOf } from "../../ledger/spend.ts";
import type { StretchTotals } from "../../ledger/timeline.ts";
import { sum } from "../../lib/statistics.ts";
import { type ConversationSpend, sumSpendTokens } from "../report/conversations.ts";
import type { LimitWindow, WindowMember } from "./window.ts";

export interface Contents extends Spend {
  tokens: number;
  /** The meter that the shares are measured by. If nothing has a price, they are by tokens. */
  meter: Meter;
  /** Each list has the largest share first. */
  conversations: (Portion & ConversationFacts)[];
  models: (Portion & { model: string })[];
  causes: { id: string; cost_usd: number; share: number }[];
}

export interface ConversationFacts
  extends Pick<ConversationSpend, "id" | "session_id" | "project" | "branch" | "title"> {
  /** The time of the conversation's first request, which can be before the window's start. */
  started_at: Date;
}

export interface Portion extends Pick<Spend, "requests" | "cost_usd" | "unpriced_requests"> {
  tokens: number;
  /** The share of the window's local use. */
  share: number;
}

/** One model's requests in one stretch of a conversation. */
interface StretchSpend {
  member: WindowMember;
  spend: StretchTotals["models"][number];
  weight: number;
}

/** Lists the contents of each window. `findMeter` says how a profile's limits count tokens. */
export function listContents(
  windows: LimitWindow[],
  timelines: StoredTimelines,
  findMeter: (profile: { client: string; home?: string }) => Meter,
): Contents[] {
  const totals = new Map<WindowMember, StretchTotals>();
  const members = windows.flatMap((window) => window.members);
  for (const [listed, own] of Map.groupBy(members, (member) => member.listed))
    for (const member of own) totals.set(member, timelines.sumStretch(listed, member, findMeter(listed)));
  return windows.map((window) => {
    const stretches = window.members.map((member) => ({ member, ...(totals.get(member) as StretchTotals) }));
    return sumStretches(stretches, findMeter(window));
  });
}

function sumStretches(stretches: (StretchTotals & { member: WindowMember })[], meter: Meter): Contents {
  const rows = stretches.flatMap(({ member, models, readsFree }) =>
    models.map((spend) => ({
      member,
      spend,
      weight: (readsFree ? readsFree.models[spend.model] : spend.cost_usd) ?? 0,
    })),
  );
  const total = totalOf(rows.map(({ spend }) => spend));
  const [tokens, weight] = [sumSpendTokens(total), sum(rows.map((row) => row.weight))];
  const rank = <Name extends object>(
    groups: Map<unknown, StretchSpend[]>,
    name: (row: StretchSpend) => Name,
  ): (Name & Portion)[] =>
    Array.from(groups.values(), (own) => {
      const spend = totalOf(own.map((row) => row.spend));
      const { requests, cost_usd, unpriced_requests } = spend;
      const share = weight > 0 ? sum(own.map((row) => row.weight)) / weight : sumSpendTokens(spend) / (tokens || 1);
      return {
        ...name(own[0] as StretchSpend),
        requests,
        tokens: sumSpendTokens(spend),
        cost_usd,
        unpriced_requests,
        share,
      };
    }).sort((a, b) => b.share - a.share || b.tokens - a.tokens);

  const causes = new Map<string, Contents["causes"][number]>();
  for (const { causes: costs, readsFree } of stretches) {
    for (const [id, usd] of Object.entries(costs)) {
      const cause = causes.getOrInsert(id, { id, cost_usd: 0, share: 0 });
      cause.cost_usd += usd;
      cause.share += (readsFree ? (readsFree.causes[id] ?? 0) : usd) / (weight || 1);
    }
  }
  const byConversation = Map.groupBy(rows, ({ member }) => member.listed);
  const byModel = Map.groupBy(rows, ({ spend }) => spend.model);
  return {
    tokens,
    ...total,
    meter,
    conversations: rank(byConversation, ({ member }) => describeMember(member)),
    models: rank(byModel, ({ spend: { model } }) => ({ model })),
    causes: [...causes.values()].sort((a, b) => b.share - a.share),
  };
}

function describeMember({ listed, timeline }: WindowMember): ConversationFacts {
  const { id, session, repository, folder, cwd, branch } = listed;
  const project = repository ?? folder ?? cwd;
  return { id, session_id: session, project, branch, started_at: new Date(timeline.times[0] as number) };
}

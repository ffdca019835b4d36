/** What the decision logs say about conversations. */
import { type Decisions, readDecisions } from "../reads/decisions.ts";
import type { Group } from "../reads/mode.ts";

export interface LoggedHold {
  time: number;
  path: string;
  /** What the client would have handed over. */
  deliveredBytes: number;
}

export interface Logged extends Decisions {
  /** By conversation. */
  holds: Map<string, LoggedHold[]>;
  groups: Map<string, Set<Group>>;
}

export async function readLogs(logPaths: string[], since: number | undefined): Promise<Logged> {
  const holds: Logged["holds"] = new Map();
  const groups: Logged["groups"] = new Map();
  const decisions = await readDecisions(logPaths, since, ({ time, outcome, detail, target }) => {
    const [, group, conversation] = detail.match(/(?: group=(gated|holdout))? client=\S+ conversation=(\w+)$/) ?? [];
    if (!conversation) return;
    if (group) groups.set(conversation, (groups.get(conversation) ?? new Set()).add(group as Group));
    const bytes = detail.match(/ delivered_bytes=(\d+)/)?.[1];
    if ((outcome === "redirect" || outcome === "outline") && bytes && target) {
      holds.set(conversation, [
        ...(holds.get(conversation) ?? []),
        { time, path: target, deliveredBytes: Number(bytes) },
      ]);
    }
  });
  return { ...decisions, holds, groups };
}

/** What the decision logs say about conversations. */
import type { Group } from "../../core/config.ts";
import type { UsageRecord } from "../../core/logs.ts";
import { type Decisions, readDecisions } from "../../store/log-reader.ts";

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
  /** The router's classifier leaves no transcript, so its usage is here. */
  classifierCalls: { client: string; conversation: string; record: UsageRecord }[];
}

export async function readLogs(logPaths: string[], since: number | undefined): Promise<Logged> {
  const holds: Logged["holds"] = new Map();
  const groups: Logged["groups"] = new Map();
  const classifierCalls: Logged["classifierCalls"] = [];
  const decisions = await readDecisions(logPaths, since, ({ time, outcome, detail, target }) => {
    const [, group, conversation] = detail.match(/(?: group=(gated|holdout))? client=\S+ conversation=(\w+)$/) ?? [];
    if (!conversation) return;
    const usage = outcome.startsWith("classifier") && detail.match(/^model=(\S+) tokens=([\d,]+) client=(\S+)/);
    if (usage) {
      const [, model = "", counts = "", client = ""] = usage;
      const [input = 0, cacheWrite = 0, cacheWrite1h = 0, cacheRead = 0, output = 0] = counts.split(",").map(Number);
      const tokens = { input, cacheWrite, cacheWrite1h, cacheRead, output };
      classifierCalls.push({ client, conversation, record: { id: "", time, model, tokens, actor: "worker" } });
    }
    if (group) groups.set(conversation, (groups.get(conversation) ?? new Set()).add(group as Group));
    const bytes = detail.match(/ delivered_bytes=(\d+)/)?.[1];
    if ((outcome === "redirect" || outcome === "outline") && bytes && target) {
      holds.set(conversation, [
        ...(holds.get(conversation) ?? []),
        { time, path: target, deliveredBytes: Number(bytes) },
      ]);
    }
  });
  return { ...decisions, holds, groups, classifierCalls };
}

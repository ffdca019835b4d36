/** Compacts between turns, and gathers the facts on which a lever decides whether to. */
import { endsInQuestion } from "../../../core/compaction.ts";
import type { IdleFacts, Pending } from "../../../core/event.ts";
import type { Engine } from "./api.ts";
import type { LiveConversation } from "./conversation.ts";
import { convertUsage } from "./tokens.ts";

/** A request that is smaller than this share of the previous one is taken to follow a compaction, ours or any other. */
const COMPACTED_SHARE = 0.75;
const TASK_TOOLS = ["Monitor", "Workflow"];
/** Matches the notice that a task has ended. A monitor's events name their task too, but have no status. */
const TASK_END = /<task-id>([\w-]+)<\/task-id>(?:(?!<task-id>).)*?<status>/g;

export function noteSize(conversation: LiveConversation, sentTokens: number): void {
  if (sentTokens < COMPACTED_SHARE * (conversation.sentTokens ?? 0)) conversation.compactedTokens = sentTokens;
  conversation.sentTokens = sentTokens;
}

export async function findPending($: Engine, { turn }: LiveConversation): Promise<Pending> {
  if (turn?.reply === undefined) return "unfinished";
  if (endsInQuestion(turn.reply)) return "question";
  if (turn.hasBackgroundTasks ?? (await showsRunningTask($))) return "background";
  const { state } = await $.session.info();
  if (state?.status !== "idle") return state?.status === "waiting" ? "dialog" : "background";
  return (await $.prompt.read()).text ? "typing" : "nothing";
}

export async function compactConversation($: Engine, conversation: LiveConversation): Promise<IdleFacts["compaction"]> {
  const [time, contextTokens] = [await $.clock.now(), (await $.session.usage()).context.tokens];
  // The next request shows what is left. If the compaction fails, this size keeps it from being tried again at once.
  conversation.compactedTokens = contextTokens;
  const result = await $.session.compact().catch(() => undefined);
  // The client asks for five minutes here, whatever the conversation's lifetime.
  const tokens = result?.usage && convertUsage(result.usage, "5m");
  return { isDone: result !== undefined && result.skip === undefined, time, contextTokens, tokens };
}

/** On a managed machine no hook is told of background tasks, so the context is searched for one that has not ended. */
async function showsRunningTask($: Engine): Promise<boolean> {
  const uses = (await $.session.messages()).flatMap(({ toolUses }) => toolUses);
  const started = uses.flatMap(
    ({ tool, result }) => (TASK_TOOLS.includes(tool) ? result?.taskId : result?.backgroundTaskId) ?? [],
  );
  if (started.length === 0) return false;
  const context = JSON.stringify(await $.session.messages({ as: "api" }));
  const ended = [
    ...[...context.matchAll(TASK_END)].map(([, id]) => id),
    ...uses.map(({ tool, result }) => tool === "TaskStop" && result?.task_id),
  ];
  return started.some((id) => !ended.includes(id));
}

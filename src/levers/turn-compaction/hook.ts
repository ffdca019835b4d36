import { carryOver } from "../../carry-over/hook.ts";
import type { Effect, IdleFacts, ModFacts } from "../../core/event.ts";
import type { HookContext, LogLine } from "../../core/lever.ts";
import type { TurnConfig } from "./config.ts";
import { planCompaction } from "./decide.ts";
import { isOnFor, readModPolicy } from "./policy.ts";

type IdleEvent = IdleFacts & ModFacts;

/** A compaction for a turn's end must start within this time. After that the user may be about to reply. */
const TURN_END_MILLISECONDS = 15_000;

const NOTICE = "Compacted this conversation between turns (turn_compaction).";

export async function compactBetweenTurns(context: HookContext<TurnConfig>): Promise<Effect | undefined> {
  const { event, client, project, env, group, log } = context;
  if (!isOnFor(project.config, client)) return undefined;
  if (event.kind !== "open" && event.kind !== "idle") return carryOver(context);
  if (group === "holdout") return undefined;
  if (event.kind === "open") {
    const optOut = (await client.load.compaction?.())?.findOptOut?.(event.cwd, env);
    return optOut ? undefined : { kind: "follow", events: ["idle", "compaction"] };
  }
  if (event.after === "compaction") {
    log(describeCompaction(event));
    // The client shows nothing on the screen for a compaction that a mod asked for, so we tell the user.
    return event.compaction?.isDone ? { kind: "tell", toUser: NOTICE } : undefined;
  }
  const { contextTokens, cache } = event.state;
  // After a switch of model the request for the summary would find no cache.
  if (event.compaction || event.isSwitched || !contextTokens || !cache?.expiresAt) return undefined;

  const [policy, now, expiresAt] = [readModPolicy(project.config), Date.now(), cache.expiresAt];
  const plan = (isTurnEnd: boolean): number =>
    planCompaction(policy, contextTokens, event.compactedTokens ?? 0, isTurnEnd, now, expiresAt);
  const due = plan(now - event.since < TURN_END_MILLISECONDS);
  if (due === Infinity) return undefined;
  // The mod checks what is pending only when it wakes. By then, any queued prompt has started its turn.
  if (due > now || event.after !== "wake") return { kind: "wake", at: due };
  if (event.pending === "nothing") return { kind: "compact" };
  if (event.pending) log({ outcome: "compaction_held", rule: event.pending, details: { context: contextTokens } });
  const later = plan(false);
  return later > now && later < Infinity ? { kind: "wake", at: later } : undefined;
}

function describeCompaction({ compaction, since, state }: IdleEvent): LogLine {
  const rule = (compaction?.time ?? since) - since < TURN_END_MILLISECONDS ? "turn_end" : "idle";
  const details = { model: state.model, context: compaction?.contextTokens, ...compaction?.tokens };
  return { outcome: compaction?.isDone ? "compacted" : "compaction_failed", rule, details };
}

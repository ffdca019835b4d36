/** The carry-over briefs the summariser before a compaction, and gives back afterwards what a summary tends to lose. */
import { statSync } from "node:fs";
import type { Recollection } from "../core/compaction.ts";
import type { Effect, HookEvent } from "../core/event.ts";
import type { HookContext } from "../core/lever.ts";
import { claimCarryOver, endPhase, markPhase } from "./postpone.ts";

/**
 * The summariser is asked to keep the older rules that still hold, since only the latest messages are quoted
 * afterwards.
 */
const SUMMARY_BRIEF =
  "Keep in the summary, in the user's own words, every rule, constraint, preference and correction that the user " +
  "gave and that still holds, however old, including those in an earlier summary. Leave out what they withdrew or " +
  "replaced, and never give text that they pasted or quoted as a rule of theirs. Say what they refused or " +
  "interrupted, how they answered your questions, which request is the current one, and which are done or dropped. " +
  "Also keep the decisions made and why, the approaches that failed, what is left to do, and the exact paths, names " +
  "and commands that the work needs next.";

/**
 * The events that have been answered. Several levers can provide the carry-over, and the model must get it only once.
 */
const answered = new WeakSet<HookEvent>();

/** Answers an event for which `concernsCarryOver` is true. */
export async function carryOver(context: HookContext): Promise<Effect | undefined> {
  const { event, client, env, group } = context;
  if (answered.has(event)) return undefined;
  answered.add(event);
  if (event.kind === "prompt")
    return endPhase(context, "compacted") ? tellModel(context, await recallInput(context)) : undefined;
  const compaction = !event.agentId && (await client.load.compaction?.());
  // A client without a mod compacts by a setting, which affects the holdout too. With a mod, the holdout is left alone.
  if (!compaction || (client.load.mod && group === "holdout")) return undefined;
  if (event.kind === "compaction") {
    endPhase(context, "carried");
    if (event.isManual && compaction.mayHideRewind?.(env)) markPhase(context, "compacting");
    else endPhase(context, "compacting");
    return { kind: "brief_summariser", text: SUMMARY_BRIEF };
  }
  const recollection = await recallInput(context);
  if (!claimCarryOver(context, recollection?.compactions)) return undefined;
  const isPostponed = endPhase(context, "compacting") && markPhase(context, "compacted");
  return isPostponed ? undefined : tellModel(context, recollection);
}

async function recallInput({ event, client }: HookContext): Promise<Recollection | undefined> {
  const recall = await client.load.recall?.();
  if (!recall || !event.transcript) return undefined;
  return statSync(event.transcript, { throwIfNoEntry: false })?.isFile() ? recall(event.transcript) : undefined;
}

async function tellModel({ event, client }: HookContext, recollection?: Recollection): Promise<Effect | undefined> {
  if (!recollection) return undefined;
  const { composeCarryOver } = await import("./compose.ts");
  const text = composeCarryOver(recollection, {
    cwd: event.cwd,
    model: event.model ?? client.cheapModel,
    hasNewPrompt: event.kind === "prompt",
  });
  return text ? { kind: "tell", toModel: text } : undefined;
}

/**
 * The mod: the code that Claude Code runs in its own process, where there is neither Node nor Bun. It passes facts to
 * the binary and applies the effects that come back, and decides nothing. The client skips a hook that throws.
 */
import type { On } from "./api.ts";
import { endPause, joinConversation, noteInteractive, refitVariables } from "./conversation.ts";
import { noteCacheKey, noteSwitch, startPause, startToolWait } from "./idle.ts";
import { reportLimits } from "./limits.ts";
import { registerPrefix } from "./prefix.ts";
import { noteAnswer, noteFailures, noteUserChoice, skipStep, steerRequest, takeNudge } from "./requests.ts";
import { isCompactionUndone, noteCompaction } from "./rewind.ts";

/** On a managed machine the client skips a user's `classic.*` hooks, so each turn's prompt shows whether they run. */
let hasSeenPrompt = false;

export function register(on: On): void {
  on("session.start", async ($, e, next) => {
    noteInteractive(e.isInteractive);
    // The binary runs while the client starts up, and the first hook that needs its answer waits for it.
    joinConversation($).catch(() => {});
    return next(e);
  });

  on("session.end", async ($, e, next) => {
    endPause();
    $.ui.status(undefined);
    return next(e);
  });

  registerPrefix(on);

  on("command.run", async ($, e, next) => {
    noteUserChoice(e.command);
    noteSwitch(await joinConversation($), e.command);
    return next(e);
  });

  on("classic.UserPromptSubmit", async ($, e, next) => {
    hasSeenPrompt = true;
    return next((await isCompactionUndone($)) ? { ...e, compaction_undone: true } : e);
  });

  on("classic.PreCompact", async ($, e, next) => {
    if (!e.agent_id) await noteCompaction($);
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    if (e.agentId) return next(e);
    endPause();
    // The status row's figures are out of date from here until the turn ends.
    $.ui.status(undefined);
    const cannotNudge = !hasSeenPrompt;
    hasSeenPrompt = false;
    const conversation = await joinConversation($);
    conversation.turn = { prompt: e.text, failures: [], hasNews: true, cannotNudge };
    // The client decides whether to compact before the turn's first step.
    await refitVariables($, conversation);
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    if (e.agentId) {
      const result = yield* next(e);
      reportLimits($).catch(() => {});
      return result;
    }
    endPause();
    const conversation = await joinConversation($);
    const step = await steerRequest($, conversation, e);
    if (!step) return skipStep(e);
    await refitVariables($, conversation, step);
    await noteCacheKey($, conversation, e, step);
    const result = yield* next(step);
    noteAnswer(conversation, result);
    reportLimits($).catch(() => {});
    startToolWait($, conversation).catch(() => {});
    return result;
  });

  on("session.append", { door: "tool-result" }, async ($, e, next) => {
    if (!e.agentId) noteFailures(await joinConversation($), e);
    return next(e);
  });

  on("classic.Stop", async ($, e, next) => {
    const conversation = await joinConversation($);
    if (conversation.turn) conversation.turn.hasBackgroundTasks = e.background_tasks && e.background_tasks.length > 0;
    // The turn has not really ended, so other hooks are not told that it has.
    const nudge = takeNudge(conversation);
    return nudge ? { block: nudge } : next(e);
  });

  on("turn.complete", async ($, e, next) => {
    if (e.agentId) return next(e);
    endPause();
    const conversation = await joinConversation($);
    if (conversation.turn && e.reason !== "answer") conversation.turn.reply = undefined;
    // A request that is refused ends the turn with no answer.
    reportLimits($).catch(() => {});
    startPause($, conversation).catch(() => {});
    return next(e);
  });
}

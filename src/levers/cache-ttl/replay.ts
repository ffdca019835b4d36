/** The cache's rules for a replay: each thread's lifetime, and what the client does by itself with that lifetime. */
import { isAtLeast } from "../../clients/shared/conventions.ts";
import type { Lifetime } from "../../core/conversation-state.ts";
import { type Conversation, findStartTime, type Ledger, type Thread } from "../../core/ledger.ts";
import { promptSize } from "../../core/prices.ts";
import type { AdvisorInput } from "../../ledger/advisor.ts";
import { waitsForTool } from "../../ledger/replay/cache.ts";
import { isAttended, type Policy } from "../../ledger/replay/policy.ts";
import type { Actor, IdleCompactionFeature } from "./capability.ts";
import type { CacheTtlConfig } from "./config.ts";
import type { LifetimeSettings } from "./decide.ts";

/** `settings` is undefined for a client whose lifetime cannot be chosen. */
export function decideLifetimes(
  { client, config, version, billing }: AdvisorInput<CacheTtlConfig>,
  settings: LifetimeSettings | undefined,
  isProposed: boolean,
): Policy {
  if (!settings) {
    const rules = { cacheMilliseconds: client.hooks?.transcript?.cacheMilliseconds };
    return () => rules;
  }
  const findLifetime = (actor: Actor, conversation: Conversation): Lifetime | undefined => {
    const proposed = isProposed ? settings.findProposed(config, actor, conversation) : undefined;
    const choice = settings.findChoice(actor, conversation.cwd);
    const theirs = choice ? choice.lifetime : settings.cache.findDefault(actor, billing);
    return proposed ?? settings.findOurs(config, actor, conversation) ?? theirs;
  };
  return (thread, conversation) => {
    const idle = isAttended(thread, conversation) ? settings.findIdleCompaction(version, conversation.cwd) : undefined;
    return {
      lifetime: findLifetime(thread.actor, conversation),
      // Compactions and other side requests take the subagents' lifetime.
      asideLifetime: findLifetime("worker", conversation),
      idleCompaction: idle && { ...idle, isLogged: isAtLeast(conversation.setup.version, idle.since) },
    };
  };
}

/** Whether any conversation was large enough, and left alone for long enough, for the client to compact it. */
export function wouldCompactWhenIdle(history: Ledger, { tokens, afterMilliseconds }: IdleCompactionFeature): boolean {
  const hasLongPause = ({ steps }: Thread): boolean =>
    steps.some((step, index) => {
      if (promptSize(step.tokens) < tokens || waitsForTool(step)) return false;
      const next = steps[index + 1];
      return !next || findStartTime(next) - findStartTime(step) > afterMilliseconds;
    });
  return history.some((one) => one.threads.some((thread) => isAttended(thread, one) && hasLongPause(thread)));
}

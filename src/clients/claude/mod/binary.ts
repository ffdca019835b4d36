/** Passes facts to the binary, as a hook's payload, and takes effects back. */
import type { ConversationState } from "../../../core/conversation-state.ts";
import {
  type Effect,
  type IdleFacts,
  type LimitFacts,
  MOD_PROTOCOL,
  type OpenFacts,
  type RequestFacts,
} from "../../../core/event.ts";
import { MOD_WAIT_MILLISECONDS } from "../../../core/mod.ts";
import { EXTEND_PATH } from "../../../lib/find-binary.ts";
import { readPlanLimit } from "../limits.ts";
import type { Engine } from "./api.ts";
import type { LiveConversation } from "./conversation.ts";

/** The wait after a miss. A binary that has recovered needs a few milliseconds. */
const RETRY_MILLISECONDS = 2000;
/** Each further miss in a row makes the tries this many times rarer. */
const BACK_OFF_FACTOR = 4;
const IDLE_MILLISECONDS = 5000;
const ARGUMENTS = ["hook", "--platform=claude"];

type Facts = OpenFacts | RequestFacts | IdleFacts | LimitFacts;

/** How many calls in a row made the client wait and got no answer. The next variable is how many calls to skip. */
let misses = 0;
let callsToSkip = 0;

/**
 * Undefined if the binary is missing, hung or broken. A slow start gets one long wait, and after that the tries are short
 * and ever rarer. A late call is ended, because a client without a terminal does not exit while one runs.
 */
export async function askBinary(
  $: Engine,
  conversation: LiveConversation,
  facts: Facts,
): Promise<Effect[] | undefined> {
  const holdsClient = facts.kind === "open" || facts.kind === "request";
  // A conversation's first call is never left out, since only its answer can shape the prefix.
  if (holdsClient && conversation.opening && callsToSkip > 0) {
    callsToSkip--;
    return undefined;
  }
  const wait = misses === 0 ? MOD_WAIT_MILLISECONDS : RETRY_MILLISECONDS;
  const started = await $.clock.now();
  const effects = await runBinary($, conversation, facts, holdsClient ? wait : IDLE_MILLISECONDS);
  if (effects) {
    misses = 0;
    callsToSkip = 0;
  } else if (holdsClient) {
    callsToSkip = BACK_OFF_FACTOR ** misses++ - 1;
    const waited = (await $.clock.now()) - started;
    if (waited >= MOD_WAIT_MILLISECONDS) $.ui.log("token-optimizer did not answer in time. It is tried again later.");
  }
  return effects;
}

async function runBinary(
  $: Engine,
  conversation: LiveConversation,
  facts: Facts,
  timeoutMs: number,
): Promise<Effect[] | undefined> {
  try {
    const { transcriptPath, promptId, agentType, platform } = await $.session.info();
    const state = await readState($, facts.kind === "open" ? undefined : conversation.model, facts.kind === "idle");
    const payload = {
      hook_event_name: "Mod",
      protocol: MOD_PROTOCOL,
      session_id: conversation.id,
      cwd: await $.session.cwd(),
      transcript_path: transcriptPath,
      prompt_id: promptId,
      agent_type: agentType,
      model: state.model,
      facts: { ...facts, ...conversation.presence, state },
    };
    const launcher =
      platform === "windows"
        ? ["token-optimizer"]
        : ["/bin/sh", "-c", `${EXTEND_PATH}; exec token-optimizer "$@"`, "sh"];
    const { exitCode, stdout } = await $.process.run([...launcher, ...ARGUMENTS], {
      // Windows looks for a program in the working folder first, and a repository is not trusted.
      cwd: $.plugin.root,
      env: {
        CLAUDE_PROJECT_DIR: await $.session.root(),
        AI_AGENT: `claude-code_${(await $.session.version()).version}`,
      },
      stdin: JSON.stringify(payload),
      timeoutMs,
    });
    if (exitCode !== 0) return undefined;
    const effects: Effect[] = stdout ? JSON.parse(stdout).effects : [];
    for (const effect of effects) if (effect.kind === "tell" && effect.toUser) $.ui.log(effect.toUser);
    return effects;
  } catch {
    return undefined;
  }
}

export function findEffect<Kind extends Effect["kind"]>(
  effects: Effect[] | undefined,
  kind: Kind,
): Extract<Effect, { kind: Kind }> | undefined {
  return effects?.find((effect): effect is Extract<Effect, { kind: Kind }> => effect.kind === kind);
}

/**
 * Reads the conversation's state. The compaction point is slow for the client to work out, so it is read only when
 * idle.
 */
async function readState($: Engine, model: string | undefined, isIdle: boolean): Promise<ConversationState> {
  const { context, cost, promptCache, rateLimits } = await $.session.usage(
    isIdle ? { breakdown: "summary" } : undefined,
  );
  return {
    model: model ?? (await $.session.model()),
    costUsd: cost?.hasUnknownPrice ? undefined : cost?.usd,
    contextTokens: context.tokens,
    compactsAt: context.breakdown?.autoCompactThreshold,
    cache: promptCache?.expiresAt ? { lifetime: promptCache.ttl, expiresAt: promptCache.expiresAt } : undefined,
    limits: rateLimits.flatMap(({ kind, percentUsed, resetsAt = "" }) =>
      readPlanLimit(kind, percentUsed, Date.parse(resetsAt)),
    ),
  };
}

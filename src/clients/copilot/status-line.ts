import { join } from "node:path";
import type { ConversationState } from "../../core/conversation-state.ts";
import type { StatusLine } from "../../levers/status-line/capability.ts";
import { asCount, asFields, asText, dig, type Env, type Fields } from "../../lib/values.ts";
import { readCompactionShare } from "./compaction.ts";
import { NANO_AIU_PER_USD } from "./credits.ts";
import { copilotHome } from "./home.ts";

export const copilotStatusLine: StatusLine = {
  findUserSettings: (env) => join(copilotHome(env), "settings.json"),
  recognises: (payload) => "ai_used" in payload || dig(payload, "cost", "total_premium_requests") !== undefined,
  readState,
};

/**
 * The payload has neither the cache's expiry nor a plan's limits. With the user's own provider it has no credits
 * either.
 */
function readState(payload: Fields, env: Env): ConversationState {
  const context = asFields(payload.context_window);
  const credits = asCount(dig(payload, "ai_used", "total_nano_aiu"));
  const limit = asCount(context.displayed_context_limit ?? context.context_window_size);
  const hasSent = asCount(context.last_call_input_tokens);
  const hasCached = asCount(context.total_cache_read_tokens) ?? asCount(context.total_cache_write_tokens);
  return {
    model: asText(dig(payload, "model", "id")),
    costUsd: credits && credits / NANO_AIU_PER_USD,
    // The last call may be a subagent's, or from before a compaction, so the client's count of the context comes first.
    contextTokens: asCount(context.current_context_tokens) ?? hasSent,
    compactsAt: limit && limit * readCompactionShare(env),
    cache: hasCached ? { lifetime: "5m" } : undefined,
    limits: [],
  };
}

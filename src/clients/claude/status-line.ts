import type { ConversationState } from "../../core/conversation-state.ts";
import type { StatusLine } from "../../levers/status-line/capability.ts";
import { asAmount, asCount, asFields, asText, dig, type Env, type Fields } from "../../lib/values.ts";
import { readPlanLimit } from "./limits.ts";
import { findSetting, findUserSettings, readSettingsChain } from "./precedence.ts";

/** The client compacts this far below its compaction window. A percentage is taken after the room for an answer. */
const COMPACTION_MARGIN = 33_000;
const ANSWER_ROOM = 20_000;
const DEFAULT_WINDOW = 400_000;
const LEAST_WINDOW = 100_000;

export const claudeStatusLine: StatusLine = {
  findUserSettings,
  findCommand: (env) =>
    asText(dig(findSetting(readSettingsChain(env.CLAUDE_PROJECT_DIR, env), "statusLine"), "value", "command")),
  recognises: (payload) => "exceeds_200k_tokens" in payload || dig(payload, "cost", "total_cost_usd") !== undefined,
  readState,
};

function readState(payload: Fields, env: Env): ConversationState {
  const usage = asFields(dig(payload, "context_window", "current_usage"));
  const sent = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
  const contextTokens = asCount(sent.reduce((sum: number, tokens) => sum + (asAmount(tokens) ?? 0), 0));
  const { ttl, warm, expires_at: expiry, caching_observed: caches } = asFields(payload.prompt_cache);
  const seconds = warm === false ? 0 : asAmount(expiry);
  return {
    model: asText(dig(payload, "model", "id")),
    terms: payload.fast_mode === true ? { tier: "fast" } : undefined,
    costUsd: asAmount(dig(payload, "cost", "total_cost_usd")),
    contextTokens,
    compactsAt: contextTokens && findCompactionPoint(payload, contextTokens, env),
    cache:
      caches !== false && (ttl === "5m" || ttl === "1h")
        ? { lifetime: ttl, expiresAt: seconds && seconds * 1000 }
        : undefined,
    limits: Object.entries(asFields(payload.rate_limits)).flatMap(([name, limit]) =>
      readPlanLimit(name, dig(limit, "used_percentage"), 1000 * (asAmount(dig(limit, "resets_at")) ?? 0)),
    ),
  };
}

/**
 * Infers the compaction point. The payload has only the share of the window that is used, so the window is the first
 * candidate from the settings and defaults that agrees with that share. It is unknown if none does.
 */
function findCompactionPoint(payload: Fields, contextTokens: number, env: Env): number | undefined {
  const size = asCount(dig(payload, "context_window", "context_window_size"));
  const share = asAmount(dig(payload, "context_window", "used_percentage"));
  const chain = readSettingsChain(asText(dig(payload, "workspace", "project_dir")), env);
  const isOff =
    findSetting(chain, "autoCompactEnabled")?.value === false || /^(1|true)$/i.test(env.DISABLE_AUTO_COMPACT ?? "");
  if (!size || share === undefined || isOff) return undefined;

  const model = asText(dig(payload, "model", "id"))?.replace(/\[.*/, "") ?? "";
  const variable = asCount(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW);
  const percent = asCount(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE);
  const window = [
    variable && Math.max(variable, LEAST_WINDOW),
    ...chain.layers.flatMap(({ values }) =>
      [dig(values, "modelSettings", model), values].map((holder) => asCount(dig(holder, "autoCompactWindow"))),
    ),
    percent ? size : DEFAULT_WINDOW,
    size,
  ]
    .flatMap((one) => (one && one >= LEAST_WINDOW ? Math.min(one, size) : []))
    .find((one) => Math.abs(Math.min(100, (100 * contextTokens) / one) - share) <= 1);
  return window && Math.min(window - COMPACTION_MARGIN, ((window - ANSWER_ROOM) * (percent ?? 100)) / 100);
}

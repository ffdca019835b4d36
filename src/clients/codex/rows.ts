/** The parts of a rollout's rows that the hook and the reports both read. */
import type { TranscriptFormat } from "../../core/hooks.ts";
import type { Tokens } from "../../core/prices.ts";
import { asFields, dig, isFields } from "../../lib/values.ts";
import { splitInput } from "../shared/conventions.ts";

export const codexTail: TranscriptFormat = {
  // Older versions write only `token_count` events.
  usageMark: '"token_',
  tokensOf: ({ type, payload }) =>
    tokensOf(type === "token_usage_record" ? dig(payload, "usage") : dig(payload, "info", "last_token_usage")),
  compactionType: "compacted",
  cacheMilliseconds: 30 * 60_000,
  onlyRecordOfEdits: true,
  editedPaths(row) {
    const { type, status, success, changes } = asFields(dig(row, "payload", "item") ?? row.payload);
    const applied = type === "FileChange" ? status === "completed" : type === "patch_apply_end" && success;
    return applied ? Object.keys(asFields(changes)) : [];
  },
};

export function tokensOf(usage: unknown): Tokens | undefined {
  if (!isFields(usage)) return undefined;
  return splitInput(usage.input_tokens, usage.cache_write_input_tokens, usage.cached_input_tokens, usage.output_tokens);
}

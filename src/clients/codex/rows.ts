/** The parts of a rollout's rows that the hook and the reports both read. */
import type { TranscriptFormat } from "../../core/hooks.ts";
import type { Tokens } from "../../core/prices.ts";
import { asFields, dig, isFields } from "../../lib/values.ts";
import { splitInput } from "../shared/conventions.ts";

export const codexTail: TranscriptFormat = {
  usageMark: '"token_usage_record"',
  tokensOf: (row) => (row.type === "token_usage_record" ? tokensOf(asFields(row.payload).usage) : undefined),
  onlyRecordOfEdits: true,
  editedPaths(row) {
    const { type, status, changes } = asFields(dig(row, "payload", "item"));
    return type === "FileChange" && status === "completed" ? Object.keys(asFields(changes)) : [];
  },
};

export function tokensOf(usage: unknown): Tokens | undefined {
  if (!isFields(usage)) return undefined;
  return splitInput(usage.input_tokens, usage.cache_write_input_tokens, usage.cached_input_tokens, usage.output_tokens);
}

/** The parts of a transcript's rows that the hook and the reports both read. */
import type { TranscriptFormat } from "../../core/hooks.ts";
import type { Tokens } from "../../core/prices.ts";
import { asCount, asFields, asList, asText, dig, type Fields, isFields } from "../../lib/values.ts";

const EDIT_TOOLS = ["Edit", "MultiEdit", "Write"];

export const claudeTail: TranscriptFormat = {
  usageMark: '"usage"',
  tokensOf: (row) => (row.type === "assistant" && !row.isSidechain ? tokensOf(asFields(row.message)) : undefined),
  modelOf: (row) => asText(dig(row, "message", "model")),
  compactionType: "compact_boundary",
  editedPaths: (row) =>
    asList(dig(row, "message", "content"))
      .filter((block) => EDIT_TOOLS.includes(`${dig(block, "name")}`))
      .map((block) => dig(block, "input", "file_path")),
};

/** Undefined for a message that no request was made for, such as an error that the client wrote itself. */
export function tokensOf({ usage, model }: Fields): Tokens | undefined {
  if (!isFields(usage) || model === "<synthetic>") return undefined;
  const cacheWrite = asCount(usage.cache_creation_input_tokens) ?? 0;
  return {
    input: asCount(usage.input_tokens) ?? 0,
    cacheWrite,
    cacheWrite1h: Math.min(cacheWrite, asCount(asFields(usage.cache_creation).ephemeral_1h_input_tokens) ?? 0),
    cacheRead: asCount(usage.cache_read_input_tokens) ?? 0,
    output: asCount(usage.output_tokens) ?? 0,
  };
}

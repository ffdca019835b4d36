/**
 * Estimates the output of an answer that was logged before it ended. Such a row has no stop reason, and the few tokens
 * that the provider counts as an answer begins. Older versions log most of a subagent's answers that way.
 */
import { estimateTokens } from "../../../core/cost.ts";
import { MOST_OUTPUT_ERROR, type UsageRecord } from "../../../core/logs.ts";
import { asFields, asList, asText, type Fields } from "../../../lib/values.ts";
import { isAtLeast } from "../../shared/conventions.ts";
import { isText, measureValue } from "../../shared/logs/texts.ts";

/** The latest unfinished answer, and the tokens of its rows so far. */
export interface OutputTally {
  id?: string;
  tokens: number;
}

/**
 * Output is estimated from this version on. Older logs keep their figures, so that totals which users know do not
 * change.
 */
const ESTIMATED_SINCE = "2.1.170";

/**
 * Thinking is logged empty or as a summary, but its signature grows with it. Both figures are fitted to the answers in
 * public transcripts that do have a final count.
 */
const TOKENS_PER_SIGNATURE_CHARACTER = 0.22;
const TOKENS_PER_CALL = 35;

export function isUnfinished({ version }: Fields, message: Fields): boolean {
  return message.stop_reason === null && isAtLeast(asText(version) ?? ESTIMATED_SINCE, ESTIMATED_SINCE);
}

/**
 * Adds a row's content to its answer's tally. The record keeps its logged count if that is plausible as the final one.
 */
export function estimateOutput(record: UsageRecord, content: unknown, tally: OutputTally): void {
  if (tally.id !== record.id) Object.assign(tally, { id: record.id, tokens: 0 });
  for (const block of asList(content)) tally.tokens += estimateBlock(asFields(block), record.model);
  const output = Math.round(tally.tokens);
  if (output <= MOST_OUTPUT_ERROR * record.tokens.output) return;
  record.tokens = { ...record.tokens, output };
  record.isEstimated = true;
}

function estimateBlock({ type, text, thinking, signature, input }: Fields, model: string): number {
  if (type === "tool_use") return TOKENS_PER_CALL + estimateTokens(measureValue(input ?? {}), model);
  const shown = estimateTokens(measureText(text ?? thinking), model);
  return Math.max(shown, TOKENS_PER_SIGNATURE_CHARACTER * measureText(signature));
}

function measureText(value: unknown): number {
  return isText(value) ? value.length : 0;
}

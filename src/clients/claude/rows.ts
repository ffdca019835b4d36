/** The parts of a transcript's rows that the hook and the reports both read. */
import type { TranscriptFormat } from "../../core/hooks.ts";
import type { Tokens } from "../../core/prices.ts";
import { asCount, asFields, asList, asText, dig, type Fields, isFields } from "../../lib/values.ts";
import { CLAUDE_TOOLS } from "./tools.ts";

export const claudeTail: TranscriptFormat = {
  usageMark: '"usage"',
  tokensOf: (row) => (row.type === "assistant" && !row.isSidechain ? readLastPass(asFields(row.message)) : undefined),
  modelOf: (row) => asText(dig(row, "message", "model")),
  turns: {
    identifyAnswer: (row) => (row.type === "assistant" && !row.isSidechain ? dig(row, "message", "id") : undefined),
    isInput: (row) => (row.type === "user" || row.type === "api-request") && !row.isSidechain,
  },
  compactionType: "compact_boundary",
  editedPaths: (row) =>
    asList(dig(row, "message", "content"))
      .filter((block) => CLAUDE_TOOLS.get(`${dig(block, "name")}`)?.action === "edit")
      .map((block) => dig(block, "input", "file_path")),
};

/** Undefined for a message that no request was made for, such as an error that the client wrote itself. */
export function tokensOf({ usage, model }: Fields): Tokens | undefined {
  return isFields(usage) && model !== "<synthetic>" ? readUsage(usage) : undefined;
}

export function readUsage(usage: Fields): Tokens {
  const cacheWrite = asCount(usage.cache_creation_input_tokens) ?? 0;
  const forAnHour = asCount((usage.cache_creation as Fields | undefined)?.ephemeral_1h_input_tokens) ?? 0;
  return {
    input: asCount(usage.input_tokens) ?? 0,
    cacheWrite,
    cacheWrite1h: Math.min(cacheWrite, forAnHour),
    cacheRead: asCount(usage.cache_read_input_tokens) ?? 0,
    output: asCount(usage.output_tokens) ?? 0,
  };
}

/**
 * Lists the tokens of each pass over the context within one request. The model makes another pass after it asks an
 * advisor, and the request's usage is then their sum. The list is empty if there was a single pass.
 */
export function listPasses(usage: Fields): Tokens[] {
  const passes = asList(usage.iterations)
    .filter((call) => dig(call, "type") === "message")
    .map((call) => readUsage(asFields(call)));
  const whole = readUsage(usage);
  const addsUp = (unit: keyof Tokens): boolean => passes.reduce((left, pass) => left - pass[unit], whole[unit]) === 0;
  if (passes.length < 2 || !(["input", "cacheWrite", "cacheRead", "output"] as const).every(addsUp)) return [];
  // A pass need not say how long its writes are kept.
  let forAnHour = whole.cacheWrite1h;
  for (const pass of addsUp("cacheWrite1h") ? [] : passes) {
    pass.cacheWrite1h = Math.min(pass.cacheWrite, forAnHour);
    forAnHour -= pass.cacheWrite1h;
  }
  return passes;
}

/** The tokens of a message's last pass, which show the size of the context. */
function readLastPass(message: Fields): Tokens | undefined {
  const tokens = tokensOf(message);
  return tokens && (listPasses(asFields(message.usage)).at(-1) ?? tokens);
}

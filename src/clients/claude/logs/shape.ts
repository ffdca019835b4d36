/** The fields of a transcript's rows that the reader uses. A field that is missing here reads as absent in a large log. */
import { parseFields, type Shape, type Shortcut } from "../../../lib/json-scanner.ts";

const TOKENS: Shape = {
  input_tokens: "parse",
  output_tokens: "parse",
  cache_creation_input_tokens: "parse",
  cache_read_input_tokens: "parse",
  cache_creation: { ephemeral_1h_input_tokens: "parse" },
};

const MESSAGE: Shape = {
  id: "parse",
  model: "parse",
  stop_reason: "parse",
  diagnostics: "parse",
  content: {
    type: "parse",
    text: "measure",
    thinking: "measure",
    signature: "measure",
    id: "parse",
    name: "parse",
    input: "measure",
    tool_use_id: "parse",
    is_error: "parse",
    content: { text: "measure" },
  },
  usage: {
    ...TOKENS,
    service_tier: "parse",
    speed: "parse",
    inference_geo: "parse",
    server_tool_use: { web_search_requests: "parse" },
    iterations: { ...TOKENS, type: "parse", model: "parse" },
  },
};

const ATTACHMENT: Shape = {
  ...parseFields("type path filename files names addedNames addedTypes systemPrompt tools"),
  "*": "measure",
};

/** The fields that a subagent's row has too, where an older version logs it inside a `progress` row. */
const STEP: Shape = {
  ...parseFields("type subtype cwd requestId apiBlockIndex requestedModel effort perTurnEffort"),
  ...parseFields("promptCacheRequested isMeta isCompactSummary sourceToolUseID compactMetadata"),
  ...parseFields("isApiErrorMessage quotaLimits"),
  // These fields differ in every row and are seldom read, so they are measured and not decoded.
  timestamp: "measure",
  uuid: "measure",
  parentUuid: "measure",
  message: MESSAGE,
  attachment: ATTACHMENT,
  rendered: { content: { text: "measure" } },
};

/**
 * Stops scanning a row once its tool result is read. The rest is a copy of the result, and facts that the next row
 * repeats.
 */
const isResultRead: Shortcut = (row) =>
  row.type === "user" &&
  row.message !== undefined &&
  row.timestamp !== undefined &&
  (row.isSidechain === false || row.agentId !== undefined);
const isStatusLine: Shortcut = (data, row) =>
  row.type === "progress" && (data.type === "hook_progress" || data.type === "bash_progress");

export const TRANSCRIPT_SHAPE: Shape = {
  ...STEP,
  ...parseFields("isSidechain agentId attributionAgent parentToolUseID version entrypoint credential provider"),
  ...parseFields("sessionId shape shapeHash modelUsage startTime totalCostUSD"),
  data: { type: "parse", message: STEP, hookEvent: isStatusLine, output: isStatusLine },
  toolUseResult: isResultRead,
  hash: (row) => row.type === "api-request-blob",
};

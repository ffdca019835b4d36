/** The fields of a rollout's rows that the reader uses. A field that is missing here reads as absent in a large log. */
import { parseFields, type Shape, type Shortcut } from "../../../lib/json-scanner.ts";

const COUNTS = parseFields(
  "input_tokens cached_input_tokens cache_write_input_tokens output_tokens reasoning_output_tokens",
);

/** These events repeat, for the client's screen, what an item of the conversation holds. */
const ECHOES = new Set<unknown>(["exec_command_end", "patch_apply_end"]);
const isEcho: Shortcut = (payload, row) => row.type === "event_msg" && ECHOES.has(payload.type);

export const ROLLOUT_SHAPE: Shape = {
  type: "parse",
  timestamp: "measure",
  payload: {
    ...parseFields("type id session_id thread_id forked_from_id turn_id response_id compaction_response_id"),
    ...parseFields("model effort reasoning_effort service_tier thread_settings replacement_history item"),
    ...parseFields("role name namespace call_id arguments action tools internal_chat_message_metadata_passthrough"),
    collaboration_mode: { settings: { reasoning_effort: "parse" } },
    content: { text: "measure" },
    message: "measure",
    input: "measure",
    output: "measure",
    usage: COUNTS,
    info: {
      ...parseFields("model service_tier model_context_window"),
      total_token_usage: COUNTS,
      last_token_usage: COUNTS,
    },
    ...parseFields("rate_limits error codex_error_info"),
    process_id: isEcho,
    stdout: isEcho,
  },
};

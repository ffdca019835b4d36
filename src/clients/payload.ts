import { resolve } from "node:path";
import { UserError } from "../errors.ts";
import { shortHash } from "../text.ts";
import { asCount, asFields, asText, type Env, type Fields, isFields } from "../values.ts";
import type { Adapter, Call, SearchRequest } from "./types.ts";

const READ_TOOLS = ["read", "view", "cat", "notebookread", "readfile", "read_file", "str_replace_editor_view"];
const SHELL_TOOLS = ["bash", "shell", "run_in_terminal"];
const SEARCH_TOOLS = "grep rg glob find ls list codebase usages search grep_search file_search semantic_search".split(
  " ",
);
const SEARCH_MODES = ["content", "count", "files_with_matches"] as const;

/** The parser's own message is dropped: it quotes the payload, which may hold a command or a secret. */
export function parsePayload(text: string, what = "the payload"): Fields {
  try {
    const payload: unknown = JSON.parse(text);
    if (isFields(payload)) return payload;
  } catch {}
  throw new UserError(`${what} is not a JSON object`);
}

/** The call in a pre-tool payload, in snake_case or camelCase. Undefined for other events, and tools that do not read. */
export function parseCall(payload: Fields, client: Adapter, env: Env): Call | undefined {
  const event = asText(payload.hook_event_name)?.toLowerCase() ?? "pretooluse";
  const hasRun = "toolResult" in payload || "error" in payload;
  const tool = asText(payload.tool_name ?? payload.toolName) ?? "";
  const name = tool.toLowerCase();
  const reads = READ_TOOLS.includes(name) || SHELL_TOOLS.includes(name) || SEARCH_TOOLS.includes(name);
  if (event !== "pretooluse" || hasRun || !reads || payload.tool_target_is_remote === true) return undefined;

  const given = payload.tool_input ?? payload.toolArgs;
  const input = typeof given === "string" ? parsePayload(given, "the tool's input") : asFields(given);
  const request = parseRequest(name, input, client);
  const session =
    asText(payload.session_id ?? payload.sessionId) ??
    asText(env.TOKEN_OPTIMIZER_SESSION || env.CLAUDE_SESSION_ID || env.COPILOT_SESSION_ID);
  const callId = client.callId(payload);
  return (
    request && {
      tool,
      input,
      request,
      cwd: asText(payload.cwd) ?? resolve(),
      conversation: session && shortHash(session),
      callId: callId && callId + JSON.stringify(input),
      agentId: asText(payload.agent_id ?? payload.agentId),
      agentType: asText(payload.agent_type ?? payload.agentType),
      model: asText(payload.model),
    }
  );
}

function parseRequest(tool: string, input: Fields, client: Adapter): Call["request"] | undefined {
  if (SEARCH_TOOLS.includes(tool)) return parseSearch(input);
  const command = asText(input.command);
  if (SHELL_TOOLS.includes(tool)) return command ? { kind: "shell", command } : undefined;
  const path = asText(input.file_path ?? input.path ?? input.filePath ?? input.notebook_path);
  return path ? { kind: "file", path, window: client.window(input) } : undefined;
}

function parseSearch(input: Fields): SearchRequest {
  const matches = asCount(input.head_limit ?? input.maxResults);
  const around = input["-C"] ?? input.context;
  const context = (asCount(input["-A"] ?? around) ?? 0) + (asCount(input["-B"] ?? around) ?? 0);
  return {
    kind: "search",
    scope: asText([input.path ?? input.paths].flat()[0]),
    mode: SEARCH_MODES.find((mode) => mode === input.output_mode),
    multiline: input.multiline === true,
    // Context brings a separator line with each match.
    maxLines: matches && matches * (context > 0 ? context + 2 : 1),
  };
}

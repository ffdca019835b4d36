/** Turns payloads into events and effects into replies, as far as the clients agree on their form. */
import { resolve } from "node:path";
import type { HookClient } from "../../core/client.ts";
import { combineEffects } from "../../core/effects.ts";
import {
  type Call,
  type Effect,
  type EventOrigin,
  type HookEvent,
  isModEvent,
  MOD_PROTOCOL,
  type ModFacts,
  type ToolRequest,
} from "../../core/event.ts";
import { findTool, listPatchedPaths, parseRequest, type Tool } from "../../core/tool-requests.ts";
import { attempt, UserError } from "../../lib/errors.ts";
import { shortHash } from "../../lib/text.ts";
import { asFields, asText, type Env, type Fields, isFields } from "../../lib/values.ts";
import { findReplacedFiles } from "../../shell/powershell/spelling.ts";

/**
 * Matches a command that overwrites a file with `cat`. The file is certain only at the command's start, and with no
 * expansion.
 */
const HEREDOC_WRITE = /^\s*cat *(?:<<-? *['"]?\w+['"]? *)?> *(?:'([^'\n]+)'|"([^"$`\\\n]+)"|([\w./@+-]+))(?=\s|<<)/;

/** The parser's own message is dropped: it quotes the payload, which may hold a command or a secret. */
export function parsePayload(text: string, what = "the payload"): Fields {
  try {
    const payload: unknown = JSON.parse(text);
    if (isFields(payload)) return payload;
  } catch {}
  throw new UserError(`${what} is not a JSON object`);
}

/** The event in a payload, whose keys may be in snake_case or camelCase. Undefined if it is of no interest. */
export function parseEvent(payload: Fields, client: HookClient, env: Env): HookEvent | undefined {
  const response = payload.tool_response ?? payload.toolResult ?? payload.tool_result;
  const session =
    asText(payload.session_id ?? payload.sessionId) ??
    asText(env.TOKEN_OPTIMIZER_SESSION || env.CLAUDE_SESSION_ID || env.COPILOT_SESSION_ID);
  const origin: EventOrigin = {
    name: asText(payload.hook_event_name) ?? (response ? "PostToolUse" : "PreToolUse"),
    cwd: asText(payload.cwd) ?? resolve(),
    conversation: session && shortHash(session),
    turnId: asText(payload[client.hooks.turnKey ?? ""]),
    agentId: asText(payload.agent_id ?? payload.agentId),
    agentType: asText(payload.agent_type ?? payload.agentType),
    model: asText(payload.model),
    transcript: asText(payload.transcript_path),
  };
  switch (origin.name.toLowerCase()) {
    case "pretooluse":
      return parseCall(payload, origin, client);
    case "posttooluse":
      return parseCall(payload, origin, client, { response });
    case "userpromptsubmit":
      return {
        ...origin,
        kind: "prompt",
        prompt: asText(payload.prompt) ?? "",
        isCompactionUndone: payload.compaction_undone === true,
      };
    case "sessionstart":
    case "sessionend":
      return { ...origin, kind: "session", cause: asText(payload.source ?? payload.reason) };
    case "precompact":
      return { ...origin, kind: "compaction", isManual: payload.trigger === "manual" };
    case "mod":
      return parseModEvent(payload, origin);
    default:
      return undefined;
  }
}

/** Parses the facts from our own mod, which are already in the event's form. A mod with another protocol is ignored. */
function parseModEvent(payload: Fields, origin: EventOrigin): HookEvent | undefined {
  if (payload.protocol !== MOD_PROTOCOL) return undefined;
  const event = { ...(payload.facts as ModFacts), ...origin };
  return isModEvent(event) ? event : undefined;
}

/** One reply for all the levers' effects. Undefined where the client has no way to carry any of them out. */
export function writeReply(effects: Effect[], event: HookEvent, client: HookClient): Fields | string | undefined {
  const combined = combineEffects(effects);
  // The summariser gets only a reply that is plain text.
  if (event.kind === "compaction") return combined.find((effect) => effect.kind === "brief_summariser")?.text;
  if (isModEvent(event)) return combined.length > 0 ? { effects: combined } : undefined;
  const replies = combined.map((effect) => writeEffect(effect, event, client)).filter(isFields);
  if (replies.length < 2) return replies[0];
  const outputs = replies.flatMap(({ hookSpecificOutput }) => hookSpecificOutput || []);
  return Object.assign({}, ...replies, { hookSpecificOutput: outputs[0] && Object.assign({}, ...outputs) });
}

function writeEffect(effect: Effect, event: HookEvent, { hooks }: HookClient): Fields | undefined {
  const call = event.kind === "tool" ? event : undefined;
  switch (effect.kind) {
    case "deny":
      return hooks.deny(effect.reason);
    case "replace_result":
      return call?.result?.replace(effect.text);
    case "assign_model":
      return call && hooks.spawns?.assignModel(call.input, effect.model, effect.effort);
    case "hold_prompt":
      return { decision: "block", reason: effect.reason };
    case "tell":
      return {
        systemMessage: effect.toUser,
        hookSpecificOutput: effect.toModel && { hookEventName: event.name, additionalContext: effect.toModel },
      };
    default:
      return undefined;
  }
}

/** `ran` is given for a call that has already run. */
function parseCall(
  payload: Fields,
  origin: EventOrigin,
  client: HookClient,
  ran?: { response: unknown },
): Call | undefined {
  if ("error" in payload || payload.tool_target_is_remote === true) return undefined;
  const tool = asText(payload.tool_name ?? payload.toolName) ?? "";
  const known = findTool(tool.toLowerCase(), client);
  const input = parseInput(known, payload.tool_input ?? payload.toolArgs);
  const request = parseRequest(tool.toLowerCase(), input, client, origin.cwd);
  if (!request) return undefined;
  const reads = request.kind === "file" || request.kind === "shell";
  const result = ran && reads ? client.hooks.resultOf?.(ran.response, request) : undefined;
  if (ran && !result && request.kind !== "edit") return undefined;

  const callId = client.hooks.callId(payload);
  return {
    ...origin,
    kind: "tool",
    tool,
    input,
    request: result?.command && request.kind === "shell" ? { ...request, command: result.command } : request,
    overwrites: ran ? [] : listOverwrittenPaths(known, input, request),
    callId: callId && callId + JSON.stringify(input) + (ran ? "ran" : ""),
    result,
  };
}

/** Parses a tool's input. Input that comes as a string is JSON, or a patch. */
export function parseInput(tool: Tool | undefined, given: unknown): Fields {
  if (typeof given !== "string") return asFields(given);
  if (tool && tool.action !== "edit") return parsePayload(given, "the tool's input");
  return attempt(() => parsePayload(given)) ?? { command: given };
}

function listOverwrittenPaths(tool: Tool | undefined, input: Fields, request: ToolRequest): string[] {
  if (request.kind === "edit" && tool?.overwrites) return request.paths;
  const command = asText(input.command) ?? "";
  if (request.kind === "edit" || command.startsWith("apply_patch"))
    return listPatchedPaths(command, "Add File|Move to");
  if (request.kind === "shell" && request.isPowerShell) return findReplacedFiles(command);
  return (command.includes(">") && command.match(HEREDOC_WRITE)?.slice(1).filter(Boolean)) || [];
}

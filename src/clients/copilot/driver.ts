/** Copilot CLI under `-p`, and the Chat Completions API that it talks to offline. */
import { join } from "node:path";
import { type Answer, type Driver, type ModelRequest, notFound } from "../../core/driver.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asFields, asList, dig } from "../../lib/values.ts";
import { findCachedRelease } from "./cache.ts";
import { copilotHooks, spellTaskCall } from "./hooks.ts";

const USAGE_FILE = "usage.json";

export const copilotDriver: Driver = {
  // Nothing marks a subagent's requests, but its conversation opens with another message.
  threadOf(request, opening) {
    if (!request.path.endsWith("/chat/completions") || asList(request.body.tools).length === 0) return undefined;
    return Bun.deepEquals(findFirstPrompt(request), findFirstPrompt(opening ?? request)) ? "main" : "worker";
  },
  respond: (request, answer, id) =>
    request.path.endsWith("/chat/completions") ? buildCompletion(request, answer ?? "Done.", id) : notFound(),
  offline: (_scratch, url) => ({
    args: ["--allow-all-tools"],
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "claude-sonnet-4.6",
      // The system's store of logins, such as the macOS Keychain, is not hidden by a scratch home.
      COPILOT_DISABLE_KEYTAR: "1",
    },
  }),
  promptArgs: (prompt) => ["-p", prompt, "--no-auto-update", "--trust-folder"],
  readCall: (path) => copilotHooks.readCall(path, { first: 1 }),
  delegation: (agent, prompt) => [spellTaskCall(agent, prompt, "probe")],
  liveArgs: ({ folder }) => ["--usage-output-file", join(folder, USAGE_FILE), "--deny-tool=shell", "--deny-tool=write"],
  recordedModel(_finished, { folder }) {
    const { main: _, ...subagents } = asFields(readSettings(folder, USAGE_FILE).agentMetrics);
    return Object.keys(asFields(dig(Object.values(subagents)[0], "modelMetrics")))[0];
  },
  recordedModelSource: "the client's record of a live run, which shows only that the provider accepted the id",
  task: {
    // Whatever would need approval is refused.
    args: (prompt, model) => [
      ...["-p", prompt, "--silent", "--no-auto-update", "--trust-folder", "--no-ask-user", "--deny-tool=write"],
      ...(model ? [`--model=${model}`] : []),
    ],
    answerOf: ({ stdout }) => stdout.trim() || undefined,
    endpoint: (env) => env.COPILOT_PROVIDER_BASE_URL,
    nativeAgent: "explore",
  },
  findCachedRelease,
};

function findFirstPrompt({ body }: ModelRequest): unknown {
  return asList(body.messages).find((message) => dig(message, "role") === "user");
}

function buildCompletion({ body, usage: used }: ModelRequest, answer: Answer, id: string): Response {
  const said = typeof answer === "string";
  const tool_calls = (said ? [] : answer).map(({ tool, input }, index) => ({
    index,
    id: `call_${id}_${index}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  const message = said ? { role: "assistant", content: answer } : { role: "assistant", content: null, tool_calls };
  const reply = {
    id: `chatcmpl-${id}`,
    object: body.stream ? "chat.completion.chunk" : "chat.completion",
    created: 0,
    model: body.model,
    choices: [{ index: 0, [body.stream ? "delta" : "message"]: message, finish_reason: said ? "stop" : "tool_calls" }],
    usage: {
      prompt_tokens: used.input,
      prompt_tokens_details: { cached_tokens: used.cached },
      completion_tokens: used.output,
      total_tokens: used.input + used.output,
    },
  };
  if (!body.stream) return Response.json(reply);
  const headers = { "content-type": "text/event-stream" };
  return new Response(`data: ${JSON.stringify(reply)}\n\ndata: [DONE]\n\n`, { headers });
}

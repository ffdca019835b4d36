/** Claude Code under `-p`, and the Messages API that it talks to. */
import { join } from "node:path";
import { type Driver, jsonLines, notFound } from "../../core/driver.ts";
import { asList, asText, dig } from "../../lib/values.ts";
import { answerMessage } from "../shared/anthropic-wire.ts";
import { claudeHooks, spellAgentCall } from "./hooks.ts";
import { answerAsServer, TRIAL_SERVER_PATH } from "./listing-trial.ts";
import { findVariable, readSettingsChain } from "./precedence.ts";

export const claudeDriver: Driver = {
  threadOf({ path, headers, body }) {
    if (!path.endsWith("/v1/messages") || asList(body.tools).length === 0) return undefined;
    return headers.has("x-claude-code-agent-id") ? "worker" : "main";
  },
  respond(request, answer, id) {
    if (request.path.endsWith("/count_tokens")) {
      return Response.json({ input_tokens: request.usage.input });
    }
    if (request.path === TRIAL_SERVER_PATH) return answerAsServer(request.body);
    return request.path.endsWith("/v1/messages") ? answerMessage(request, answer ?? "Done.", id) : notFound();
  },
  offline: ({ home }, url) => ({
    args: [],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      // On macOS the system's certificates are in a keychain, and a login's name there is derived from this folder.
      CLAUDE_CODE_CERT_STORE: "bundled",
      CLAUDE_SECURESTORAGE_CONFIG_DIR: join(home, ".claude"),
    },
  }),
  promptArgs: (prompt) => ["-p", prompt, "--no-session-persistence"],
  modelVariables: ["CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE", "ANTHROPIC_DEFAULT_HAIKU_MODEL"],
  readCall: (path) => claudeHooks.readCall(path, { first: 1 }),
  delegation: (agent, prompt) => [spellAgentCall(agent, prompt)],
  liveArgs: () => [
    "--output-format",
    "stream-json",
    "--verbose",
    "--strict-mcp-config",
    "--tools",
    "Agent,Read,Grep,Glob",
  ],
  // Only those of a subagent's answers that call a tool appear in the output stream.
  recordedModel({ stdout }) {
    const answer = jsonLines(stdout).find(
      (event) => dig(event, "type") === "assistant" && dig(event, "parent_tool_use_id"),
    );
    return asText(dig(answer, "message", "model"));
  },
  recordedModelSource: "the provider's response in a live run",
  task: {
    // The run gets no tool that edits, and whatever would need approval is refused.
    args: (prompt, model) => [
      ...["-p", prompt, "--output-format", "json", "--strict-mcp-config", "--permission-mode", "default"],
      ...(model ? [`--model=${model}`] : []),
      ...["--tools", "Agent,Read,Bash"],
    ],
    answerOf({ stdout }) {
      const result = jsonLines(stdout).findLast((event) => dig(event, "type") === "result");
      return asText(dig(result, "result"));
    },
    endpoint: (env) => findVariable(readSettingsChain(undefined, env), "ANTHROPIC_BASE_URL")?.value,
    nativeAgent: "Explore",
  },
};

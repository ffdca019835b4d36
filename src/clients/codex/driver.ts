/** Codex under `exec`, and the Responses API that it talks to. */

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { listHookEntries } from "../../changes/hook-entries.ts";
import { type Answer, type Driver, eventStream, jsonLines, type ModelRequest, notFound } from "../../core/driver.ts";
import type { ToolInvocation } from "../../core/hooks.ts";
import type { Finished, Scratch } from "../../lib/scratch.ts";
import { filesIn, readSettings } from "../../lib/settings-files.ts";
import { asFields, asList, asText, dig, type Env, type Fields } from "../../lib/values.ts";
import { writeScratchFile } from "../../lib/write.ts";
import { findEndpoint } from "./config.ts";
import { codexHome } from "./home.ts";
import { readCommand, spellSpawnCall } from "./hooks.ts";
import { buildTrustKey, computeTrustHash, HOOK_FILE, spellTrustSetting } from "./trust.ts";

export const codexDriver: Driver = {
  threadOf({ path, headers }) {
    if (!path.endsWith("/responses")) return undefined;
    return headers.has("x-openai-subagent") ? "worker" : "main";
  },
  respond: (request, answer, id) => (answer ? buildResponse(request, answer, id) : notFound()),
  offline({ home, repo }, url) {
    writeScratchFile(join(home, ".codex", "config.toml"), buildOfflineConfig(url, repo));
    return {
      // On Windows, Codex asks the system for the home folder, and would find the user's own settings and login there.
      env: { SCRIPTED_KEY: "scripted", CODEX_HOME: join(home, ".codex") },
      // The sandbox is off, since every command is scripted and the sandbox cannot start in many containers.
      args: ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"],
    };
  },
  promptArgs: (prompt) => ["exec", "--json", prompt],
  readCall: (path) => ({ tool: "exec_command", input: { cmd: readCommand(path, { first: 1 }) } }),
  delegation: (agent, prompt) => [
    spellSpawnCall(agent, prompt, "probe"),
    { tool: "wait_agent", input: { timeout_ms: 60_000 } },
  ],
  // Trust is given with --config, since --trust would be saved in the user's config.
  liveArgs: ({ repo }) => ["--sandbox", "read-only", "--config", spellTrustSetting(repo)],
  recordedModel,
  recordedModelSource: "the client's record of a live run, which shows only that the provider accepted the id",
  task: {
    args: (prompt, model, repo) => [
      ...[
        "exec",
        "--json",
        prompt,
        "--sandbox",
        "read-only",
        "--config",
        spellTrustSetting(repo),
        ...buildTrustArguments(repo),
      ],
      ...(model ? [`--model=${model}`] : []),
    ],
    answerOf({ stdout }) {
      const message = jsonLines(stdout).findLast((event) => dig(event, "item", "type") === "agent_message");
      return asText(dig(message, "item", "text"));
    },
    endpoint: findEndpoint,
  },
};

function buildOfflineConfig(url: string, repo: string): string {
  return `model_provider = "scripted"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
${spellTrustSetting(repo)}

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
}

function buildResponse({ body, usage: used }: ModelRequest, answer: Answer, id: string): Response {
  const items =
    typeof answer === "string"
      ? [{ type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: answer }] }]
      : answer.map((call, index) => ({ call_id: `call_${id}_${index}`, ...buildCallItem(call, body) }));
  const usage = {
    input_tokens: used.input,
    input_tokens_details: { cached_tokens: used.cached },
    output_tokens: used.output,
    total_tokens: used.input + used.output,
  };
  return eventStream([
    { type: "response.created", response: { id: `resp_${id}` } },
    ...items.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ]);
}

/** Most models reach the shell only from JavaScript, through the `exec` tool. */
function buildCallItem({ tool, input }: ToolInvocation, body: Fields): Fields {
  const groups = [body, ...asList(body.input)].flatMap((holder) => asList(dig(holder, "tools"))).map(asFields);
  const offered = groups.flatMap((group) =>
    group.type === "namespace"
      ? asList(group.tools).map((member) => ({ name: dig(member, "name"), namespace: group.name }))
      : [{ name: group.name, namespace: undefined }],
  );
  const direct = offered.find(({ name }) => name === tool);
  if (direct) return { type: "function_call", ...direct, arguments: JSON.stringify(input) };
  const script = `text((await tools.${tool}(${JSON.stringify(input)})).output)`;
  return { type: "custom_tool_call", ...offered.find(({ name }) => name === "exec"), input: script };
}

/** A child's usage is only in its own rollout, which names the root session. */
function recordedModel({ stdout }: Finished, { folder }: Scratch, env: Env): string | undefined {
  const session = jsonLines(stdout)
    .map((event) => dig(event, "thread_id"))
    .find(Boolean);
  const since = statSync(folder).mtimeMs;
  const rollouts = filesIn(folder, join(codexHome(env), "sessions"), "**/rollout-*.jsonl");
  const usage = rollouts
    .filter((path) => statSync(path).mtimeMs >= since)
    .flatMap((path) => jsonLines(readFileSync(path, "utf8")))
    .filter((row) => dig(row, "type") === "token_usage_record")
    .map((row) => asFields(dig(row, "payload")));
  return asText(usage.find((record) => record.session_id === session && record.thread_id !== session)?.model);
}

/**
 * Makes the arguments that trust our hooks for this run only. Bypassing trust would also run hooks that the user
 * distrusts.
 */
function buildTrustArguments(repo: string): string[] {
  const states = listHookEntries(readSettings(repo, HOOK_FILE)).map(
    (entry) => `${JSON.stringify(buildTrustKey(repo, entry))} = { trusted_hash = "${computeTrustHash(entry)}" }`,
  );
  return states.length > 0 ? ["--config", `hooks.state = { ${states.join(", ")} }`] : [];
}

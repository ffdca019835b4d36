/** Runs OpenCode without a person, against a scripted Anthropic API. */
import { join } from "node:path";
import { type ModelRequest, notFound, type OfflineDriver } from "../../core/driver.ts";
import { asList, dig } from "../../lib/values.ts";
import { answerMessage } from "../shared/anthropic-wire.ts";
import { type MajorVersion, parseMajorVersion } from "./versions.ts";

const MODEL_ID = "claude-sonnet-5-5";
export const TRIAL_MODEL = `anthropic/${MODEL_ID}`;

/** OpenCode asks for a summary under these headings. */
const SUMMARY = "## Objective\n- Finish.\n\n## Next Move\n1. Say that you are done.";
const OFF_SWITCHES = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "SHARE"];

export const opencodeDriver = createDriver(2);

export function isTitleRequest({ body }: ModelRequest): boolean {
  return /title generator|You name conversations/i.test(JSON.stringify(body.system ?? ""));
}

function createDriver(major: MajorVersion): OfflineDriver {
  return {
    forVersion: (version) => createDriver(parseMajorVersion(version)),
    threadOf(request, opening) {
      if (!request.path.endsWith("/messages") || isTitleRequest(request)) return undefined;
      // Older releases mark no subagent's request, but it lacks the tool that starts one.
      const lostDelegation =
        opening && major === 1 && !isSummaryRequest(request) && hasTool(opening, "task") && !hasTool(request, "task");
      return request.headers.has("x-parent-session-id") || lostDelegation ? "worker" : "main";
    },
    respond(request, answer, id) {
      if (!request.path.endsWith("/messages")) return notFound();
      return answerMessage(request, isSummaryRequest(request) ? SUMMARY : (answer ?? "Title"), id);
    },
    // The provider comes by a variable, which leaves the settings files to the levers.
    offline({ home, repo }, url) {
      const provider = {
        anthropic: { options: { baseURL: `${url}/v1`, apiKey: "offline" }, models: { [MODEL_ID]: {} } },
      };
      return {
        args: ["--model", TRIAL_MODEL],
        env: {
          ...Object.fromEntries(OFF_SWITCHES.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
          OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider, enabled_providers: ["anthropic"] }),
          OPENCODE_DISABLE_PROJECT_CONFIG: "1",
          XDG_CONFIG_HOME: join(home, ".config"),
          XDG_DATA_HOME: join(home, ".local/share"),
          XDG_STATE_HOME: join(home, ".local/state"),
          XDG_CACHE_HOME: join(home, ".cache"),
          PWD: repo,
          AWS_EC2_METADATA_DISABLED: "true",
          // OpenCode installs a package beside its settings as it starts.
          npm_config_registry: url,
          npm_config_fetch_retries: "0",
        },
      };
    },
    // Without the flag, 2.x starts a service that outlives the run.
    promptArgs: (prompt) => ["run", ...(major === 2 ? ["--standalone"] : []), prompt],
    readCall: (path) => ({ tool: "read", input: major === 2 ? { path } : { filePath: path } }),
    delegation: (agent, prompt) => [
      major === 2
        ? { tool: "subagent", input: { agent, description: "Trial", prompt } }
        : { tool: "task", input: { subagent_type: agent, description: "Trial", prompt } },
    ],
    task: { nativeAgent: "explore" },
  };
}

function isSummaryRequest({ body }: ModelRequest): boolean {
  return JSON.stringify(asList(body.messages).at(-1) ?? "").includes("<template>");
}

function hasTool({ body }: ModelRequest, name: string): boolean {
  return asList(body.tools).some((tool) => dig(tool, "name") === name);
}

import type { Call, Window } from "../../core/event.ts";
import type { Hooks, ToolInvocation } from "../../core/hooks.ts";
import type { Delivery, SizedReading } from "../../core/reading.ts";
import { isWindowsPath } from "../../lib/paths.ts";
import { asCount, type Env, type Fields } from "../../lib/values.ts";
import { CLAUDE_TOOLS } from "../claude/tools.ts";
import { cutAt, denyInHookOutput, isAtLeast, spell, stub, uncapped } from "../shared/conventions.ts";
import { GENERIC_TOOLS } from "../shared/generic-tools.ts";
import { resultOf } from "./result.ts";
import { COPILOT_TOOLS } from "./tools.ts";

/** The oldest version on which a subagent's calls are known to name their agent. */
const IDENTITY_SINCE = "1.0.102";
const MAX_OUTPUT_BYTES = 20_480;
const MAX_FORCED_BYTES = 10 * 1024 * 1024;
const PREVIEW_BYTES = 800;
const REFUSAL_BYTES = 148;

export const copilotHooks: Hooks = {
  // When Copilot CLI runs Claude Code's hook entry, it reports its tools under Claude Code's names.
  tools: [COPILOT_TOOLS, CLAUDE_TOOLS, GENERIC_TOOLS],
  // The second variable gives only the launcher's version, and the launcher may be running a newer release from its
  // cache.
  runningVersion: (env) =>
    env.COPILOT_CLI_RESOLVED_DIST_DIR?.match(/[/\\](\d+\.\d+\.\d+[\w.-]*)[/\\]?$/)?.[1] ??
    env.COPILOT_CLI_BINARY_VERSION,
  findOtherHook: async (search) => (await import("./other-hooks.ts")).findOtherHook(search),
  projectVariable: "COPILOT_PROJECT_DIR",
  recognises: (payload) => "timestamp" in payload && !("tool_use_id" in payload),
  redirectObstacle(version) {
    if (isAtLeast(version, IDENTITY_SINCE)) return undefined;
    const seen = version ? `this is ${version}` : "its version is unknown";
    return `Copilot CLI is known to say which agent makes a call only from ${IDENTITY_SINCE} on, and ${seen}`;
  },
  // There is no call id, but every hook entry gets the same instant, as a number or in ISO form.
  callId: ({ timestamp }) =>
    typeof timestamp === "number" || typeof timestamp === "string" ? `${new Date(timestamp).getTime()}` : undefined,
  // Windows gets no bash tool, whatever name the call is given for Claude Code's hook entry.
  runsPowerShell: (_command, cwd) => isWindowsPath(cwd),
  window: readViewRange,
  deliver,
  resultOf,
  readCall,
  rangedCall: (path, first, count) => spell(readCall(path, { first, count })),
  powerShellCall: (command) => spell({ tool: "powershell", input: { command, description: "Read a range" } }),
  workerCall: (agent, prompt, name) => spell(spellTaskCall(agent, prompt, name)),
  // The camelCase event reads the top-level form, and the PascalCase event the nested one.
  deny: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason, ...denyInHookOutput(reason) }),
};

export function spellTaskCall(agent: string, prompt: string, name: string): ToolInvocation {
  return { tool: "task", input: { agent_type: agent, name, description: "Read a large file", prompt, mode: "sync" } };
}

function readCall(path: string, { first, count }: Window): ToolInvocation {
  const whole = first === 1 && count === undefined;
  return { tool: "view", input: whole ? { path } : { path, view_range: [first, count ? first + count - 1 : -1] } };
}

function readViewRange({ view_range: range }: Fields): Window | undefined {
  if (!Array.isArray(range)) return { first: 1 };
  const [start, end = -1] = range;
  const first = asCount(start);
  if (!first) return undefined;
  if (end === -1) return { first };
  const count = asCount(Number(end) - first + 1);
  return count ? { first, count } : undefined;
}

function deliver({ request, input }: Call, { size }: SizedReading, env: Env): Delivery {
  const limit = asCount(env.COPILOT_LARGE_OUTPUT_THRESHOLD_BYTES) ?? MAX_OUTPUT_BYTES;
  if (size.bytes <= limit) return uncapped(size);
  if (request.kind === "shell") {
    return stub(PREVIEW_BYTES, `Copilot CLI shows only a preview of output over ${limit} bytes`);
  }
  const ranged = Array.isArray(input.view_range);
  if (input.forceReadLargeFiles === true) {
    const refused = !ranged && size.bytes > MAX_FORCED_BYTES;
    return refused ? stub(REFUSAL_BYTES, "Copilot CLI refuses a whole file over 10 MB") : uncapped(size);
  }
  if (ranged) return cutAt(size, limit, `Copilot CLI cuts a range at ${limit} bytes`);
  return stub(REFUSAL_BYTES, `Copilot CLI refuses a whole file over ${limit} bytes`);
}

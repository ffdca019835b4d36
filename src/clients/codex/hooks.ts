import type { ToolResult, Window } from "../../core/event.ts";
import type { Hooks, Spawns, ToolInvocation } from "../../core/hooks.ts";
import { isWindowsPath } from "../../lib/paths.ts";
import { shellQuote } from "../../lib/text.ts";
import type { Fields } from "../../lib/values.ts";
import { asText } from "../../lib/values.ts";
import { spellLineRead } from "../../shell/powershell/spelling.ts";
import { cutAt, denyInHookOutput, offsetAndLimit, spell, toolUseId } from "../shared/conventions.ts";
import { GENERIC_TOOLS } from "../shared/generic-tools.ts";
import { codexTail } from "./rows.ts";
import { CODEX_TOOLS } from "./tools.ts";

/** Codex cuts output at 10,000 tokens. A call can ask for a little more, but hooks are not told. */
export const MAX_OUTPUT_BYTES = 40_000;

const codexSpawns: Spawns = {
  parse(tool, { task_name: name, message, agent_type: type }) {
    if (!tool.endsWith("spawn_agent")) return undefined;
    // A custom agent's own model overrides the call's.
    const conflict = type && type !== "default" ? "agent_type" : undefined;
    return { kind: "spawn", label: asText(name ?? message) ?? "", message: asText(message) ?? "", conflict };
  },
  // Codex takes a new input only with `allow`, which skips no approval.
  assignModel({ fork_context: _, ...input }, model, effort) {
    const updatedInput = {
      ...input,
      model,
      reasoning_effort: effort,
      ...("task_name" in input && { fork_turns: "none" }),
    };
    return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } };
  },
};

export const codexHooks: Hooks = {
  tools: [CODEX_TOOLS, GENERIC_TOOLS],
  turnKey: "turn_id",
  waitRequests: 1,
  spawns: codexSpawns,
  transcript: codexTail,
  findLimits: async (transcript) => (await import("./live-limits.ts")).findLimits(transcript),
  findOtherHook: async (search) => (await import("./other-hooks.ts")).findOtherHook(search),
  callId: toolUseId,
  // The payload names every shell `Bash`. PowerShell is the default on Windows, and elsewhere a call may ask for it.
  runsPowerShell: (command, cwd) => isWindowsPath(cwd) || /^\s*\(?([GS]et-Content|Set-Location) /i.test(command),
  window: offsetAndLimit,
  deliver: (_call, { size }) => cutAt(size, MAX_OUTPUT_BYTES, "Codex cuts output to 10,000 tokens"),
  resultOf,
  readCall: (path, window) => ({ tool: "Bash", input: { command: readCommand(path, window) } }),
  rangedCall: (path, first, count) =>
    spell({ tool: "exec_command", input: { cmd: readCommand(path, { first, count }) } }),
  powerShellCall: (cmd) => spell({ tool: "exec_command", input: { cmd } }),
  workerCall: (agent, prompt, name) => `${spell(spellSpawnCall(agent, prompt, name))}, then wait_agent for its answer`,
  // Codex ignores the whole reply if it has a single key that Codex does not know.
  deny: denyInHookOutput,
};

export function spellSpawnCall(agent: string, message: string, taskName: string): ToolInvocation {
  return { tool: "spawn_agent", input: { agent_type: agent, task_name: taskName, fork_turns: "none", message } };
}

/** Builds the shell command that reads a window of a file, since Codex has no read tool. */
export function readCommand(path: string, { first, count }: Window): string {
  if (isWindowsPath(path)) return spellLineRead(path, { first, count });
  if (first === 1 && count === undefined) return `cat ${shellQuote(path)}`;
  return `sed -n '${first},${count ? first + count - 1 : "$"}p' ${shellQuote(path)}`;
}

/** Long output comes as a warning, its start, a marker and its end. The two lines at the marker are incomplete. */
function resultOf(response: unknown): ToolResult | undefined {
  if (typeof response !== "string") return undefined;
  const replace = (reason: string): Fields => ({ decision: "block", reason });
  if (!response.startsWith("Warning: truncated output")) return { text: response, replace };
  const [head = "", tail, ...more] = response.slice(response.indexOf("\n\n") + 2).split(/…\d+ tokens truncated…/);
  if (tail === undefined || more.length > 0) return undefined;
  return { text: head.slice(0, head.lastIndexOf("\n") + 1), tail: tail.slice(tail.indexOf("\n") + 1), replace };
}

import type { Call, Window } from "../../core/event.ts";
import type { Hooks, Spawns, ToolInvocation } from "../../core/hooks.ts";
import type { Delivery, SizedReading } from "../../core/reading.ts";
import { tokensPerByte } from "../../core/tokens/quick.ts";
import { tokenizerOf } from "../../core/tokens/tokenizers.ts";
import { asCount, asText, type Env } from "../../lib/values.ts";
import {
  cutAt,
  denyInHookOutput,
  isAtLeast,
  offsetAndLimit,
  offsetAndLimitInput,
  spell,
  stub,
  toolUseId,
  uncapped,
} from "../shared/conventions.ts";
import { GENERIC_TOOLS } from "../shared/generic-tools.ts";
import { ALIASES } from "./models.ts";
import { resultOf } from "./result.ts";
import { claudeTail } from "./rows.ts";
import { CLAUDE_TOOLS } from "./tools.ts";

/** Older versions answer the repeat of an outlined read with "file unchanged", so the text never comes. */
const REPEAT_SINCE = "2.1.317";
const MAX_FILE_BYTES = 256 * 1024;
const MAX_READ_TOKENS = 25_000;
const FIRST_PAGE_SHARE = 0.85;
const MAX_SHELL_CHARS = 30_000;
const MAX_FAILED_SHELL_CHARS = 10_000;
const PREVIEW_BYTES = 2200;
const ERROR_BYTES = 370;

const claudeSpawns: Spawns = {
  parse(tool, { description, prompt, subagent_type: type, model }) {
    if (tool !== "agent" && tool !== "task") return undefined;
    return {
      kind: "spawn",
      label: asText(description) ?? "",
      message: asText(prompt) ?? "",
      explores: type === "Explore" && !model,
      conflict: type === "fork" ? 'subagent_type "fork"' : undefined,
    };
  },
  // The reply has no permission decision, so the user's permission rules still apply.
  assignModel: (input, model, effort) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { ...input, model, ...(effort && { effort }) } },
  }),
};

export const claudeHooks: Hooks = {
  tools: [CLAUDE_TOOLS, GENERIC_TOOLS],
  turnKey: "prompt_id",
  numbersLines: true,
  transcript: claudeTail,
  spawns: claudeSpawns,
  projectVariable: "CLAUDE_PROJECT_DIR",
  forkAgent: "fork",
  runningVersion,
  outlineObstacle: (version) =>
    version && !isAtLeast(version, REPEAT_SINCE)
      ? `Claude Code returns a file after its outline only from ${REPEAT_SINCE} on, and this is ${version}`
      : undefined,
  findOtherHook: async (search) => (await import("./other-hooks.ts")).findOtherHook(search),
  callId: toolUseId,
  window: offsetAndLimit,
  deliver: (call, reading, env) => (call.request.kind === "shell" ? deliverShell : deliverRead)(call, reading, env),
  resultOf,
  readCall,
  rangedCall: (path, first, count) => spell(readCall(path, { first, count })),
  powerShellCall: (command) => spell({ tool: "PowerShell", input: { command } }),
  workerCall: (agent, prompt) => spell(spellAgentCall(agent, prompt)),
  deny: denyInHookOutput,
};

export function spellAgentCall(agent: string, prompt: string): ToolInvocation {
  const input = { subagent_type: agent, description: "Read a large file", prompt, run_in_background: false };
  return { tool: "Agent", input };
}

/**
 * Reads the running version, or undefined outside Claude Code. The version is unknown if the user has set `AI_AGENT`.
 */
function runningVersion(env: Env): string | undefined {
  const version = env.AI_AGENT?.match(/^claude-code[_/](\d+)[-.](\d+)[-.](\d+)/)?.slice(1);
  return version?.join(".") ?? (env.CLAUDECODE ? "an unknown version" : undefined);
}

function readCall(path: string, window: Window): ToolInvocation {
  return { tool: "Read", input: { file_path: path, ...offsetAndLimitInput(window) } };
}

function deliverRead({ input, model = ALIASES.opus }: Call, { size, sources }: SizedReading, env: Env): Delivery {
  if (input.allow_large === true) return uncapped(size);
  const { first, count } = offsetAndLimit(input);
  if (count === undefined && (sources[0]?.bytes ?? 0) > MAX_FILE_BYTES) {
    return stub(ERROR_BYTES, "Claude Code refuses a file over 256 KiB unless the read has a limit");
  }
  const tokens = asCount(env.CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS) ?? MAX_READ_TOKENS;
  if (size.bytes <= tokens) return uncapped(size);
  // The client asks the API for a token count. Offline, an estimate stands in for it.
  const maxBytes = tokens / tokensPerByte(size.sample, tokenizerOf(model).tokenizer);
  if (size.bytes <= maxBytes) return uncapped(size);
  if (first > 1 || count !== undefined) return stub(ERROR_BYTES, `Claude Code refuses a range over ${tokens} tokens`);
  const page = Math.floor(maxBytes * FIRST_PAGE_SHARE);
  return cutAt(size, page, `Claude Code returns the first page of a file over ${tokens} tokens`);
}

function deliverShell({ input }: Call, { size, fails }: SizedReading, env: Env): Delivery {
  if (input.run_in_background === true) return stub(0, "Claude Code does not return a background command's output");
  if (fails) return cutAt(size, MAX_FAILED_SHELL_CHARS, "Claude Code cuts a failed command's output");
  const chars = asCount(env.BASH_MAX_OUTPUT_LENGTH) ?? MAX_SHELL_CHARS;
  if (size.bytes <= chars) return uncapped(size);
  return stub(
    Math.min(size.bytes, PREVIEW_BYTES),
    `Claude Code shows only a preview of output over ${chars} characters`,
  );
}

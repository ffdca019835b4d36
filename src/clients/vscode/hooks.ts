/** VS Code's Local harness, from its documentation and source. Nothing here has been seen in a running editor. */
import type { Window } from "../../core/event.ts";
import type { Hooks } from "../../core/hooks.ts";
import { asCount, asText, type Fields } from "../../lib/values.ts";
import {
  denyInHookOutput,
  offsetAndLimit,
  offsetAndLimitInput,
  spell,
  toolUseId,
  uncapped,
} from "../shared/conventions.ts";
import { GENERIC_TOOLS } from "../shared/generic-tools.ts";
import { VSCODE_TOOLS } from "./tools.ts";

const MAX_OFFSET_READ_LINES = 2000;

export const vscodeHooks: Hooks = {
  tools: [VSCODE_TOOLS, GENERIC_TOOLS],
  recognises: (payload) => "timestamp" in payload && VSCODE_TOOLS.has(asText(payload.tool_name) ?? ""),
  redirectObstacle: () =>
    "VS Code's Local harness does not say which agent makes a call, so the worker would be denied too",
  callId: toolUseId,
  window: (input) => (hasLineRange(input) ? readLineRange(input) : offsetAndLimit(input)),
  deliver({ request, input }, { size }) {
    const capped =
      request.kind === "file" && !hasLineRange(input) && size.bytes > MAX_OFFSET_READ_LINES * size.lineWidth;
    if (!capped) return uncapped(size);
    const bytes = Math.round(MAX_OFFSET_READ_LINES * size.lineWidth);
    return { lines: MAX_OFFSET_READ_LINES, bytes, cap: `VS Code returns at most ${MAX_OFFSET_READ_LINES} lines` };
  },
  readCall: (path, window) => ({ tool: "read_file", input: { filePath: path, ...offsetAndLimitInput(window) } }),
  rangedCall: (path, first, count) =>
    spell({ tool: "read_file", input: { filePath: path, startLine: first, endLine: first + count - 1 } }),
  workerCall: (agentName, prompt) =>
    spell({ tool: "runSubagent", input: { agentName, description: "Read a large file", prompt } }),
  deny: denyInHookOutput,
};

function hasLineRange(input: Fields): boolean {
  return "startLine" in input || "endLine" in input;
}

function readLineRange(input: Fields): Window | undefined {
  const first = asCount(input.startLine) ?? 1;
  const end = asCount(input.endLine) ?? Infinity;
  return end >= first ? { first, count: end - first + 1 } : undefined;
}

/** OpenCode's tools. Version 2 renamed `bash` to `shell`, `task` to `subagent`, and the key `filePath` to `path`. */
import type { ToolTable } from "../../core/tool-requests.ts";
import type { Fields } from "../../lib/values.ts";
import { decodeText } from "../shared/logs/texts.ts";

const OPENCODE_TOOLS: ToolTable = new Map([
  ["read", { action: "read", target: "path" }],
  ["bash", { action: "shell", target: "command" }],
  ["shell", { action: "shell", target: "command" }],
  ["grep", { action: "search" }],
  ["edit", { action: "edit" }],
  ["multiedit", { action: "edit" }],
  ["patch", { action: "edit" }],
  ["apply_patch", { action: "edit" }],
  ["write", { action: "edit", overwrites: true }],
]);

const VERSION_1_TOOLS: ToolTable = new Map([...OPENCODE_TOOLS, ["read", { action: "read", target: "filePath" }]]);

/** Chooses the table of tools by a call's input, since an upgraded conversation has calls of both 1.x and 2.x. */
export function findTools(input: Fields): ToolTable {
  return input.filePath === undefined ? OPENCODE_TOOLS : VERSION_1_TOOLS;
}

/** The agent that a call starts, if it starts one. */
export function findSubagent(tool: string, input: Fields): string | undefined {
  return decodeText(tool === "task" ? input.subagent_type : tool === "subagent" ? input.agent : undefined);
}

/** OpenCode's tools. Version 2 renamed `bash` to `shell`, `task` to `subagent`, and the key `filePath` to `path`. */
import type { ToolTable } from "../../core/tool-requests.ts";

export const OPENCODE_TOOLS: ToolTable = new Map([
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

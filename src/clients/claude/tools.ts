import type { ToolTable } from "../../core/tool-requests.ts";

export const CLAUDE_TOOLS: ToolTable = new Map([
  ["Read", { action: "read", target: "file_path" }],
  ["NotebookRead", { action: "read", target: "notebook_path" }],
  ["Bash", { action: "shell", target: "command" }],
  ["PowerShell", { action: "shell", target: "command", isPowerShell: true }],
  ["Edit", { action: "edit" }],
  ["MultiEdit", { action: "edit" }],
  ["Write", { action: "edit", overwrites: true }],
  ["NotebookEdit", { action: "edit", isUnhooked: true }],
  ["Grep", { action: "search" }],
  ["Glob", { action: "search" }],
  ["ToolSearch", { action: "load", isUnhooked: true }],
]);

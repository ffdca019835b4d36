/** The read tools of VS Code's Local harness. */
import type { ToolTable } from "../../core/tool-requests.ts";

export const VSCODE_TOOLS: ToolTable = new Map([
  ["read_file", { action: "read", target: "filePath" }],
  ["run_in_terminal", { action: "shell", target: "command" }],
  ["grep_search", { action: "search" }],
  ["file_search", { action: "search" }],
  ["semantic_search", { action: "search" }],
]);

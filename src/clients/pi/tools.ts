import type { ToolTable } from "../../core/tool-requests.ts";

export const PI_TOOLS: ToolTable = new Map([
  ["read", { action: "read", target: "path" }],
  ["bash", { action: "shell", target: "command" }],
  ["powershell", { action: "shell", target: "command", isPowerShell: true }],
  ["edit", { action: "edit" }],
  ["write", { action: "edit", overwrites: true }],
  ["grep", { action: "search" }],
  ["find", { action: "search" }],
  ["ls", { action: "search" }],
  ["tool_search", { action: "load" }],
]);

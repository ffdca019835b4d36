import type { ToolTable } from "../../core/tool-requests.ts";

export const COPILOT_TOOLS: ToolTable = new Map([
  ["view", { action: "read", target: "path" }],
  ["bash", { action: "shell", target: "command" }],
  ["powershell", { action: "shell", target: "command", isPowerShell: true }],
  ["edit", { action: "edit" }],
  ["create", { action: "edit", overwrites: true }],
  ["apply_patch", { action: "edit" }],
  ["grep", { action: "search" }],
  ["rg", { action: "search" }],
  ["glob", { action: "search" }],
]);

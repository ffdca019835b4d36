import type { Tool, ToolTable } from "../../core/tool-requests.ts";

const nameAll = (names: string, tool: Tool): [string, Tool][] => names.split(" ").map((name) => [name, tool]);

/**
 * The tool names that are accepted from any client, after its own. Clients run each other's hook entries, and an entry
 * that was written for optimize.sh can match any of these.
 */
export const GENERIC_TOOLS: ToolTable = new Map([
  ...nameAll("read view cat notebookread readfile read_file str_replace_editor_view", { action: "read" }),
  ...nameAll("bash shell run_in_terminal", { action: "shell" }),
  ...nameAll("powershell", { action: "shell", isPowerShell: true }),
  ...nameAll("edit multiedit apply_patch", { action: "edit" }),
  ...nameAll("write create", { action: "edit", overwrites: true }),
  ...nameAll("grep rg glob find ls list codebase usages search grep_search file_search semantic_search", {
    action: "search",
  }),
]);

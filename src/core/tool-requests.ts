/** What a call of a known tool asks for. The hook reads payloads with this, and the ledger reads logs. */
import type { Fields } from "../lib/values.ts";
import { asCount, asText } from "../lib/values.ts";
import type { HookClient } from "./client.ts";
import type { SearchRequest, ToolRequest } from "./event.ts";

/** What a tool's input asks for. `tool` is in lower case. */
export function parseRequest(tool: string, input: Fields, client: HookClient, cwd: string): ToolRequest | undefined {
  if (SEARCH_TOOLS.includes(tool)) return parseSearch(input);
  const command = asText(input.command);
  if (SHELL_TOOLS.includes(tool)) {
    if (!command) return undefined;
    const isPowerShell = tool === "powershell" || client.hooks.runsPowerShell?.(command, cwd);
    return { kind: "shell", command, isPowerShell };
  }
  const path = asText(input.file_path ?? input.path ?? input.filePath ?? input.notebook_path);
  if (READ_TOOLS.includes(tool)) return path ? { kind: "file", path, window: client.hooks.window(input) } : undefined;
  if (EDIT_TOOLS.includes(tool)) return { kind: "edit", paths: path ? [path] : patchedPaths(command ?? "") };
  return client.hooks.spawns?.parse(tool, input);
}

function parseSearch(input: Fields): SearchRequest {
  const matches = asCount(input.head_limit ?? input.maxResults);
  const around = input["-C"] ?? input.context;
  const context = (asCount(input["-A"] ?? around) ?? 0) + (asCount(input["-B"] ?? around) ?? 0);
  return {
    kind: "search",
    scope: asText([input.path ?? input.paths].flat()[0]),
    mode: SEARCH_MODES.find((mode) => mode === input.output_mode),
    multiline: input.multiline === true,
    // Context brings a separator line with each match.
    maxLines: matches && matches * (context > 0 ? context + 2 : 1),
  };
}

export function patchedPaths(patch: string, actions = "Add File|Update File|Move to"): string[] {
  if (!patch.includes("*** ")) return [];
  const headers = patch.matchAll(new RegExp(`^\\*\\*\\* (?:${actions}): (.+)`, "gm"));
  return Array.from(headers, ([, path = ""]) => path.trim());
}

export const READ_TOOLS = ["read", "view", "cat", "notebookread", "readfile", "read_file", "str_replace_editor_view"];

export const SHELL_TOOLS = ["bash", "shell", "powershell", "run_in_terminal"];

export const EDIT_TOOLS = ["edit", "multiedit", "write", "create", "apply_patch"];

export const SEARCH_TOOLS =
  "grep rg glob find ls list codebase usages search grep_search file_search semantic_search".split(" ");

const SEARCH_MODES = ["content", "count", "files_with_matches"] as const;

/** What a call of a known tool asks for. The hook reads payloads with this, and the ledger reads logs. */
import { asCount, asText, type Fields } from "../lib/values.ts";
import type { HookClient } from "./client.ts";
import type { SearchRequest, ToolRequest } from "./event.ts";
import type { ToolAction } from "./logs.ts";

/** A client's tools by name. Its hook, its log reader and its recall all use the one table. */
export type ToolTable = Map<string, Tool>;

export interface Tool {
  action: ToolAction;
  /** For a read or a command, the key of its input that has the target. */
  target?: string;
  /** An edit that replaces the whole file. */
  overwrites?: boolean;
  isPowerShell?: boolean;
  /** The hook is not called for this tool, so no lever can act on it, live or in a simulation. */
  isUnhooked?: boolean;
}

/** The tool that the client's hook knows by this name, which is in lower case. */
export function findTool(name: string, { hooks }: HookClient): Tool | undefined {
  for (const table of hooks.tools) {
    for (const [known, tool] of table) if (known.toLowerCase() === name) return tool.isUnhooked ? undefined : tool;
  }
  return undefined;
}

/** What a tool's input asks for. `name` is in lower case. */
export function parseRequest(name: string, input: Fields, client: HookClient, cwd: string): ToolRequest | undefined {
  const tool = findTool(name, client);
  if (!tool) return client.hooks.spawns?.parse(name, input);
  if (tool.action === "search") return parseSearch(input);
  const command = asText(input.command);
  if (tool.action === "shell") {
    if (!command) return undefined;
    return { kind: "shell", command, isPowerShell: tool.isPowerShell || client.hooks.runsPowerShell?.(command, cwd) };
  }
  const path = asText(input.file_path ?? input.path ?? input.filePath ?? input.notebook_path);
  if (tool.action === "edit") return { kind: "edit", paths: path ? [path] : listPatchedPaths(command ?? "") };
  return path && tool.action === "read" ? { kind: "file", path, window: client.hooks.window(input) } : undefined;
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

export function listPatchedPaths(patch: string, actions = "Add File|Update File|Move to"): string[] {
  if (!patch.includes("*** ")) return [];
  const headers = patch.matchAll(new RegExp(`^\\*\\*\\* (?:${actions}): (.+)`, "gm"));
  return Array.from(headers, ([, path = ""]) => path.trim());
}

const SEARCH_MODES = ["content", "count", "files_with_matches"] as const;

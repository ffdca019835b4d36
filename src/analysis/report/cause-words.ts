/** What causes and their parts are called for a reader who knows none of our terms. */
import type { CauseId } from "../../ledger/causes.ts";

export interface CauseWords {
  title: string;
  /** The words for each part, by id. Only these ids go into an export, since any other could be a private name. */
  parts: Record<string, string>;
}

const WORDS: Record<CauseId, CauseWords> = {
  tool_results: {
    title: "Tool results, paid for again on every later request",
    parts: {},
  },
  prefix: {
    title: "Instructions and tools sent with every request",
    parts: {
      system: "the client's system text",
      tool: "tool definitions",
      instructions: "instruction files",
      skill: "skill list",
      agent: "agent list",
      mcp_server: "MCP servers",
      unlogged: "system text and tools that the log does not itemise",
    },
  },
  agent_text: {
    title: "The agent's earlier answers, sent again",
    parts: { thinking: "thinking", tool_input: "tool calls and edits", text: "replies" },
  },
  output: {
    title: "What the model wrote, thinking included",
    parts: { parent: "main conversations", worker: "subagents" },
  },
  cache_misses: {
    title: "Paying again for a context that had been cached",
    parts: {
      idle: "cache expired in a pause",
      model_switch: "model switched",
      prefix_changed: "tools or system text changed",
      unknown: "reason not logged",
    },
  },
  prompts: {
    title: "Your prompts and attachments",
    parts: { prompt: "prompts", attachment: "attachments", skill_body: "skills that were used", command: "commands" },
  },
  compaction: {
    title: "Summarising long conversations",
    parts: { requests: "writing summaries", summary: "carrying them", kept: "history kept beside them" },
  },
  other: {
    title: "Other",
    parts: {
      unexplained: "context that the log does not show",
      unitemised: "logged only as a total, which cannot be split",
      older_exports: "in exports that have no causes",
      reminder: "the client's reminders",
      hook: "hooks' messages",
      side: "the client's side requests",
      ping: "pings that kept the cache warm",
      advisor: "advisor requests",
      fallback: "attempts before a fallback",
      web_searches: "web searches",
    },
  },
};

export function findCauseWords(id: string): CauseWords {
  return Object.hasOwn(WORDS, id) ? WORDS[id as CauseId] : { title: id, parts: {} };
}

/** Undefined for a part that has no words of ours, such as a tool. */
export function findPartWords(cause: string, part: string): string | undefined {
  const { parts } = findCauseWords(cause);
  return Object.hasOwn(parts, part) ? parts[part] : undefined;
}

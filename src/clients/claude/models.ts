import type { DiscoveryAgent } from "../../core/client.ts";

/** As Claude Code 2.1.358 resolves them. */
export const ALIASES = {
  haiku: "claude-haiku-5-5",
  sonnet: "claude-sonnet-5-6",
  opus: "claude-opus-5-6",
  fable: "claude-fable-5-2",
};

export const explore: DiscoveryAgent = {
  isStartedBy: (tool, input) =>
    (tool === "agent" || tool === "task") && input.subagent_type === "Explore" && !input.model,
  // The call takes only an alias, and fails on an id. The reply has no decision, so permission checks stay.
  moveTo(model, input) {
    const alias = Object.entries(ALIASES).find((names) => names.includes(model))?.[0];
    if (!alias) return undefined;
    return { hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { ...input, model: alias } } };
  },
};

import type { Router } from "../../core/routing.ts";
import { EFFORTS } from "../../levers/router/terms.ts";
import { asFields, asText } from "../../lib/values.ts";
import { codex } from "./hooks.ts";

export const codexRouter: Router = {
  id: "codex",
  adapter: codex,
  families: { low: "luna", middle: "terra", top: "sol" },
  knownCatalogue: { "gpt-6.2-sol": [...EFFORTS], "gpt-6.1-terra": [...EFFORTS], "gpt-6-luna": EFFORTS.slice(0, -1) },
  fetchCatalogue: async (env) => (await import("./catalogue.ts")).fetchCatalogue(env),

  turnKey: "turn_id",
  running: {
    mark: '"turn_context"',
    of({ type, payload }) {
      const { model, effort } = asFields(payload);
      return type === "turn_context" && typeof model === "string" ? { model, effort: asText(effort) } : undefined;
    },
  },
  howToSwitch: ({ model, effort }) => `run /model and pick ${model} at ${effort}`,

  childStartTokens: 12_000,
  spawnHint:
    "Call spawn_agent with the task name as task_name or, if it has no such argument, as the first word of message.",
  spawnIn(tool, { task_name: name, message, agent_type: type }) {
    if (!tool.endsWith("spawn_agent")) return undefined;
    // A custom agent's own model beats the call's.
    const conflict = type && type !== "default" ? "agent_type" : undefined;
    return { label: asText(name ?? message) ?? "", message: asText(message) ?? "", conflict };
  },
  // Codex takes a new input only with `allow`, which skips no approval.
  assign({ fork_context: _, ...input }, { model, effort }) {
    const updatedInput = {
      ...input,
      model,
      reasoning_effort: effort,
      ...("task_name" in input && { fork_turns: "none" }),
    };
    return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput } };
  },
  classifier: async () => (await import("./classifier.ts")).codexClassifier,
};

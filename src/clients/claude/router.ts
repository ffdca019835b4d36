import type { Router } from "../../core/routing.ts";
import type { Effort } from "../../levers/router/terms.ts";
import { asText, dig } from "../../lib/values.ts";
import { claude } from "./hooks.ts";
import { ALIASES } from "./models.ts";

const EFFORTS: Effort[] = ["low", "medium", "high", "xhigh", "max"];

export const claudeRouter: Router = {
  id: "claude",
  adapter: claude,
  families: { low: "haiku", middle: "sonnet", top: "opus" },
  // A call can name only an alias.
  knownCatalogue: { haiku: EFFORTS, sonnet: EFFORTS, opus: EFFORTS, fable: EFFORTS },
  obstacle: ({ CLAUDE_CODE_SUBAGENT_MODEL: model, CLAUDE_CODE_SUBAGENT_MODEL_FORCE: force = "" }) =>
    model && ["1", "true"].includes(force.toLowerCase())
      ? "CLAUDE_CODE_SUBAGENT_MODEL_FORCE overrides every child's model"
      : undefined,
  aliasOf: (id) => Object.entries(ALIASES).find((names) => names[1] === id)?.[0],

  turnKey: "prompt_id",
  running: {
    mark: '"assistant"',
    of(row) {
      const model = row.type === "assistant" && !row.isSidechain ? asText(dig(row, "message", "model")) : undefined;
      return model && model !== "<synthetic>" ? { model, effort: asText(row.effort) } : undefined;
    },
  },
  howToSwitch: ({ model, effort }) => `run /model ${model} and /effort ${effort}`,

  childStartTokens: 12_000,
  spawnHint: "Call Agent with the task name as its description, and run_in_background false.",
  spawnIn(tool, { description, prompt, subagent_type: type }) {
    if (tool !== "agent" && tool !== "task") return undefined;
    const conflict = type === "fork" ? 'subagent_type "fork"' : undefined;
    return { label: asText(description) ?? "", message: asText(prompt) ?? "", conflict };
  },
  // With no decision, the user's permission rules still apply.
  assign: (input, { model, effort }) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", updatedInput: { ...input, model, effort } },
  }),
  classifier: async () => (await import("./classifier.ts")).claudeClassifier,
};

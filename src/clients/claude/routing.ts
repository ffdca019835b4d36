import type { Effort } from "../../core/model-settings.ts";
import type { Routing } from "../../levers/router/capability.ts";
import { asFields, asList, asText, dig } from "../../lib/values.ts";

const OFFERED: Effort[] = ["low", "medium", "high", "xhigh", "max"];

export const claudeRouting: Routing = {
  families: { low: "haiku", middle: "sonnet", top: "opus" },
  // A call can name a model only by its alias.
  knownCatalogue: { haiku: OFFERED, sonnet: OFFERED, opus: OFFERED, fable: OFFERED },
  obstacle: ({ CLAUDE_CODE_SUBAGENT_MODEL: model, CLAUDE_CODE_SUBAGENT_MODEL_FORCE: force = "" }) =>
    model && ["1", "true"].includes(force.toLowerCase())
      ? "CLAUDE_CODE_SUBAGENT_MODEL_FORCE overrides every child's model"
      : undefined,

  running: {
    mark: '"assistant"',
    of(row) {
      const model = row.type === "assistant" && !row.isSidechain ? asText(dig(row, "message", "model")) : undefined;
      return model && model !== "<synthetic>" ? { model, effort: asText(row.effort) } : undefined;
    },
  },
  commands: {
    mark: '"tool_result"',
    hasFailed(row) {
      if (row.isSidechain) return undefined;
      if (dig(row, "toolUseResult", "stdout") !== undefined) return false;
      // A denial or an interruption is an error too, but has no exit code.
      const { is_error: isError, content } = asFields(asList(dig(row, "message", "content"))[0]);
      return (isError === true && asText(content)?.startsWith("Exit code")) || undefined;
    },
  },
  isCompaction: ({ subtype }) => subtype === "compact_boundary",
  howToSwitch: ({ model, effort }) => `run /model ${model} and /effort ${effort}`,
  mainThread: async () => (await import("./main-thread.ts")).claudeMainThread,

  childStartTokens: 12_000,
  spawnHint: "Call Agent with the task name as its description, and run_in_background false.",
  classifier: async () => (await import("./classifier.ts")).claudeClassifier,
};

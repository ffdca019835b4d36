/** When Copilot CLI compacts. Only a variable changes that point, which is a share of each model's own limit. */
import type { Compaction } from "../../core/compaction.ts";
import { spellCommand } from "../../lib/shell-command.ts";
import { asAmount, type Env } from "../../lib/values.ts";

const VARIABLE = "COPILOT_BACKGROUND_COMPACTION_THRESHOLD";
const DEFAULT_SHARE = 0.8;

/** The share of the context's limit at which the client starts to compact. */
export function readCompactionShare(env: Env): number {
  return asAmount(Number(env[VARIABLE])) || DEFAULT_SHARE;
}

export const copilotCompaction: Compaction = {
  minimum: 60_000,
  maximum: 800_000,
  recommended: [250_000],
  meaning: "Only forecasts use it: the client has no such setting",
  reserve: 0,
  summarisesCold: true,
  findDefaultPoint: (_model, _largestPrompt, { setup }) => (setup.contextWindow ?? Infinity) * DEFAULT_SHARE,
  listOverrides: (_cwd, env) => (env[VARIABLE] ? [{ point: Infinity, source: `${VARIABLE} in the shell` }] : []),
  describeManualStep(window, conversations) {
    // The same share would leave a model with a small limit almost no room, so each command names its model.
    const commands = conversations.flatMap(({ setup, threads }) => {
      const model = threads.find(({ actor }) => actor === "parent")?.steps.at(-1)?.model;
      const share = setup.contextWindow && (window / setup.contextWindow).toFixed(2);
      return model && share ? spellCommand(["copilot", "--model", model], { variables: { [VARIABLE]: share } }) : [];
    });
    return [...new Set(commands)].join(", or ") || undefined;
  },
};

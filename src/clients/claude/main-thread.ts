/** What Claude Code's settings and provider mean for steering its main thread, as observed on 2.1.358. */

import { EFFORTS } from "../../core/model-settings.ts";
import { plainId } from "../../core/prices.ts";
import type { MainThread, SteeringTerms } from "../../levers/router/capability.ts";
import type { Env } from "../../lib/values.ts";
import { findHookFlag } from "../shared/other-hooks.ts";
import { limitsMod } from "./managed.ts";
import { ALIASES } from "./models.ts";
import { findSetting, findVariable, readSettingsChain } from "./precedence.ts";

const EFFORT_VARIABLE = "CLAUDE_CODE_EFFORT_LEVEL";
const OTHER_PROVIDERS = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];
/**
 * These models take their effort in a message. For the others it is a setting of the request, and part of the cache's
 * key.
 */
const TAKES_EFFORT_IN_MESSAGE = /^claude-((opus|sonnet|haiku)-5-[5-9]|fable-5-[1-9])$/;

export const claudeMainThread: MainThread = {
  readTerms,
  dropsNudges: limitsMod,
  readLaunch: (env) => ({
    model: Boolean(findHookFlag(/^--model(?==|$)/)),
    // The variable overrides even `/effort`.
    effort: Boolean(env[EFFORT_VARIABLE] || findHookFlag(/^--effort(?==|$)/)),
  }),
};

function readTerms(cwd: string | undefined, env: Env): SteeringTerms {
  const chain = readSettingsChain(cwd, env);
  const readVariable = (name: string): string | undefined => findVariable(chain, name)?.value;
  const isSet = (name: string): boolean => /^(1|true|yes|on)$/i.test(readVariable(name) ?? "");
  const isOtherProvider = OTHER_PROVIDERS.some(isSet);
  const hasBetas = !isOtherProvider && !isSet("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS");
  // On another provider, an alias stands for a model that we cannot know.
  const ids = new Map(
    Object.entries(ALIASES).map(([alias, id]) => [
      alias,
      readVariable(`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`) ?? (isOtherProvider ? undefined : id),
    ]),
  );
  const available = findSetting(chain, "availableModels")?.value;
  const caps = [readVariable(EFFORT_VARIABLE), ...chain.layers.map(({ values }) => values.maxEffortLevel)];
  return {
    findId: (name) => ids.get(name),
    allows: (name) => !Array.isArray(available) || available.includes(name) || available.includes(ids.get(name)),
    keepsCache: (model) => hasBetas && TAKES_EFFORT_IN_MESSAGE.test(plainId(model)),
    maxEffort: EFFORTS.find((effort) => caps.includes(effort)),
  };
}

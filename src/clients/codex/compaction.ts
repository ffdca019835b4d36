/** When Codex compacts, as measured on 0.177.4. */
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import { plainId } from "../../core/prices.ts";
import { asCount, type Env } from "../../lib/values.ts";
import { findUserConfig, findValue, readConfigChain } from "./config.ts";
import { listNeeds } from "./versions.ts";

const SETTING = "model_auto_compact_token_limit";
const SCOPE_SETTING = `${SETTING}_scope`;
const CONTEXT_SETTING = "model_context_window";
const TURN_SETTING = "model_post_turn_compact_threshold_percent";
/** Codex compacts at this share of a model's context, and lowers any limit that is above it. */
const SHARE = 0.9;
/** A log gives this share of a model's context as its usable size. */
const USABLE_SHARE = 0.95;
const [USUAL_CONTEXT, LONG_CONTEXT] = [272_000, 500_000];
const LONG_MODELS = ["gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.1-terra"];

export const codexCompaction: Compaction = {
  minimum: 60_000,
  maximum: LONG_CONTEXT * SHARE,
  // The other models already compact at this size. It leaves room for one round of results below the price step at
  // 272,000.
  recommended: [245_000],
  meaning: "It compacts once a context is this large",
  reserve: 0,
  findDefaultPoint: (model, _largestPrompt, { setup }) => findContext(model, setup.contextWindow) * SHARE,
  turnSetting: {
    findFullTokens,
    trialModel: "gpt-5.5",
    declare: (env) => ({ file: findUserConfig(env), path: [TURN_SETTING], needs: listNeeds([TURN_SETTING], env) }),
    readInEffect(cwd, env) {
      const chain = readConfigChain(cwd, env);
      const [found, context] = [findValue(chain, TURN_SETTING), asCount(findValue(chain, CONTEXT_SETTING)?.value)];
      const fullTokens = context ? context * USABLE_SHARE : findFullTokens(`${findValue(chain, "model")?.value}`);
      const source = found && `${TURN_SETTING} in ${found.path}`;
      return { percent: found?.value, source, isMachineDefault: found?.scope === "system", fullTokens };
    },
  },
  listOverrides,
  locateSetting: (env) => ({ file: findUserConfig(env), path: [SETTING] }),
  trialArgs: [`--model=${LONG_MODELS[0]}`],
};

function findContext(model: string, loggedWindow = 0): number {
  return LONG_MODELS.includes(plainId(model)) ? LONG_CONTEXT : Math.max(USUAL_CONTEXT, loggedWindow / USABLE_SHARE);
}

/**
 * A conversation logs one size, which may be another model's. A size that is no model's default is the user's own
 * setting.
 */
function findFullTokens(model: string, loggedWindow?: number): number {
  const isDefault = [USUAL_CONTEXT, LONG_CONTEXT].some((context) => context * USABLE_SHARE === loggedWindow);
  return loggedWindow && !isDefault ? loggedWindow : findContext(model) * USABLE_SHARE;
}

function listOverrides(cwd: string | undefined, env: Env): PointOverride[] {
  const chain = readConfigChain(cwd, env);
  const readPoint = (key: string, share: number): PointOverride[] => {
    const found = findValue(chain, key);
    const tokens = asCount(found?.value);
    if (!found || !tokens) return [];
    const isUserWindow = key === SETTING && found.scope === "user";
    const id = key === SETTING && found.isReplaceable ? `${key}=${tokens}` : undefined;
    return [{ point: tokens * share, source: `${key} in ${found.path}`, isUserWindow, id }];
  };
  const [limit, context] = [readPoint(SETTING, 1), readPoint(CONTEXT_SETTING, SHARE)];
  const scope = findValue(chain, SCOPE_SETTING);
  // A limit then counts only a context's growth, so ours would not compact where the plan says.
  const growth = scope?.value === "body_after_prefix" && {
    point: limit[0]?.point ?? Infinity,
    source: `${SCOPE_SETTING} in ${scope.path}`,
    isAfterPrefix: true,
  };
  return [...(growth ? [growth] : limit), ...context].sort((a, b) => a.point - b.point);
}

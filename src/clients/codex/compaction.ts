/** When Codex compacts, as measured on 0.177.4. */
import { join } from "node:path";
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import { plainId } from "../../core/prices.ts";
import { findCheckout } from "../../lib/git.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asCount, type Env, type Fields } from "../../lib/values.ts";
import { userConfig } from "./config.ts";
import { codexHome } from "./home.ts";
import { isFolderTrusted } from "./trust.ts";

const SETTING = "model_auto_compact_token_limit";
/** Codex compacts at this share of a model's context, and lowers any limit that is above it. */
const SHARE = 0.9;
/** A log gives this share of a model's context as its usable size. */
const USABLE_SHARE = 0.95;
const [USUAL_CONTEXT, LONG_CONTEXT] = [272_000, 500_000];
const LONG_MODELS = ["gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.1-terra"];

export const codexCompaction: Compaction = {
  minimum: 60_000,
  maximum: LONG_CONTEXT * SHARE,
  // The other models compact here already. It leaves room for one round of results under the price step at 272,000.
  recommended: [245_000],
  meaning: "It compacts once a context is this large",
  reserve: 0,
  findDefaultPoint(model, _largestPrompt, { setup }) {
    if (LONG_MODELS.includes(plainId(model))) return LONG_CONTEXT * SHARE;
    return Math.max(USUAL_CONTEXT, (setup.contextWindow ?? 0) / USABLE_SHARE) * SHARE;
  },
  listOverrides,
  locateSetting: (env) => ({ file: join(codexHome(env), "config.toml"), path: [SETTING] }),
  trialArgs: [`--model=${LONG_MODELS[0]}`],
};

function listOverrides(cwd: string | undefined, env: Env): PointOverride[] {
  const [user, root] = [userConfig(env), cwd && findCheckout(cwd)];
  const userFile = join(codexHome(env), "config.toml");
  const files = root && isFolderTrusted(user, root) ? [join(root, ".codex", "config.toml"), userFile] : [userFile];
  const layers = files.map((file): [string, Fields] => [file, file === userFile ? user : readSettings("/", file)]);
  const readPoint = (key: string, share: number): PointOverride[] => {
    const [file, values] = layers.find(([, one]) => asCount(one[key])) ?? [];
    const isUserWindow = key === SETTING && file === userFile;
    return values ? [{ point: Number(values[key]) * share, source: `${key} in ${file}`, isUserWindow }] : [];
  };
  return [...readPoint(SETTING, 1), ...readPoint("model_context_window", SHARE)].sort((a, b) => a.point - b.point);
}

/** When Claude Code compacts, as measured on 2.1.358. */
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import { plainId } from "../../core/prices.ts";
import { tokenizerOf } from "../../core/tokens/tokenizers.ts";
import { asCount, asFields, asText, dig, type Env } from "../../lib/values.ts";
import { ALIASES } from "./models.ts";
import { dropOwnVariables } from "./own-variables.ts";
import { findSetting, findUserSettings, findVariable, readSettingsChain, type SettingsChain } from "./precedence.ts";

const SETTING = "autoCompactWindow";
const VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW";
const LONG_SUFFIX = "[1m]";
const RESERVE = 33_000;
const WINDOWS = { least: 100_000, shortModel: 200_000, standard: 400_000, longModel: 1_000_000 };
/** The room that the client keeps for an answer. A percentage setting applies to the window minus this. */
const ANSWER_TOKENS = 20_000;

export const claudeCompaction: Compaction = {
  minimum: WINDOWS.least,
  maximum: WINDOWS.standard,
  recommended: [250_000, 300_000, 350_000],
  meaning: "It compacts 33,000 tokens before a context is this large",
  reserve: RESERVE,
  findDefaultPoint(model, largestPrompt) {
    // A log does not say whether a model from before 4.7 ran with its long context. Only a larger prompt shows it.
    const isShort = tokenizerOf(model).tokenizer === "claude_4_5" && largestPrompt <= WINDOWS.shortModel;
    return (isShort ? WINDOWS.shortModel : WINDOWS.standard) - RESERVE;
  },
  listOverrides,
  locateSetting: (env) => ({ file: findUserSettings(env), path: [SETTING] }),
  findOptOut(cwd, env) {
    const idle = findSetting(readSettingsChain(cwd, env), "idleCompaction");
    if (idle?.value === false) return `idleCompaction in ${idle.path}`;
    return listOverrides(cwd, env).find(({ point }) => point === Infinity)?.source;
  },
  variable: VARIABLE,
  mayHideRewind: ({ CLAUDE_CODE_ENTRYPOINT: entry }) => entry !== undefined && entry !== "sdk-cli",
};

function listOverrides(cwd: string | undefined, env: Env, runningModel?: string): PointOverride[] {
  const chain = readSettingsChain(cwd, dropOwnVariables(env));
  const readVariable = (name: string): { value: string; source: string } | undefined => {
    const found = findVariable(chain, name);
    return found && { value: found.value, source: `${name} in ${found.path ?? "the shell"}` };
  };
  const readSwitch = (name: string): string | undefined => {
    const found = readVariable(name);
    return found && /^(1|true|yes|on)$/i.test(found.value) ? found.source : undefined;
  };

  const enabled = findSetting(chain, "autoCompactEnabled");
  const off = enabled?.value === false ? `autoCompactEnabled in ${enabled.path}` : readSwitch("DISABLE_AUTO_COMPACT");
  if (off) return [{ point: Infinity, source: off }];

  const windows: (Omit<PointOverride, "point"> & { window: number })[] = [];
  const addWindow = (value: unknown, origin: Omit<PointOverride, "point">): void => {
    const window = asCount(value) ?? 0;
    if (window >= WINDOWS.least) windows.push({ ...origin, window });
  };
  const variable = readVariable(VARIABLE);
  // The client raises a variable that is too low to its minimum, but ignores a setting that is too low.
  if (variable) addWindow(Math.max(Number(variable.value), WINDOWS.least), { source: variable.source });
  for (const { values, path, scope } of chain.layers) {
    for (const [model, own] of Object.entries(asFields(values.modelSettings)))
      addWindow(dig(own, SETTING), { source: `modelSettings in ${path}`, model: plainId(model) });
    const isUserWindow = scope === "user";
    const id = isUserWindow ? `${SETTING}=${values[SETTING]}` : undefined;
    addWindow(values[SETTING], { source: `${SETTING} in ${path}`, isUserWindow, id });
  }

  const short = readSwitch("CLAUDE_CODE_DISABLE_1M_CONTEXT");
  const limit = short ? WINDOWS.shortModel : WINDOWS.longModel;
  const percent = readVariable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE");
  if (percent && Number(percent.value) > 0) {
    const window = Math.min(limit, windows.find(({ model }) => !model)?.window ?? limit);
    const point = Math.min(window - RESERVE, ((window - ANSWER_TOKENS) * Number(percent.value)) / 100);
    return [{ point, source: percent.source }];
  }
  if (short) addWindow(limit, { source: short });
  const points = windows.map(({ window, ...origin }) => ({ ...origin, point: Math.min(window, limit) - RESERVE }));
  return short ? points : [...points, ...listLongModel(chain, runningModel)];
}

/** `[1m]` asks a model from before 4.7 for its whole long context. On a later one the client drops the suffix. */
function listLongModel(chain: SettingsChain, runningModel: string | undefined): PointOverride[] {
  const chosen = findVariable(chain, "ANTHROPIC_MODEL") ?? findSetting(chain, "model");
  const name = runningModel ?? asText(chosen?.value) ?? "";
  if (!name.toLowerCase().endsWith(LONG_SUFFIX)) return [];
  const alias = name.slice(0, -LONG_SUFFIX.length).toLowerCase();
  const pinned = findVariable(chain, `ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`)?.value;
  const model = plainId(pinned ?? asText(dig(ALIASES, alias)) ?? alias);
  if (!runningModel && tokenizerOf(model).tokenizer !== "claude_4_5") return [];
  const source = `the model ${name}${runningModel ? "" : ` in ${chosen?.path ?? "the shell"}`}`;
  const id = chosen?.scope === "managed" ? undefined : LONG_SUFFIX;
  return [{ point: WINDOWS.longModel, source, model, id, isChosenModel: true }];
}

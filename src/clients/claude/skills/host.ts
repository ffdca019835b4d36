import { modelId } from "../../../core/client.ts";
import { plainId } from "../../../core/prices.ts";
import { tokenizerOf } from "../../../core/tokens/tokenizers.ts";
import { asCount, dig, type Env } from "../../../lib/values.ts";
import { realPath } from "../../../lib/walk.ts";
import type { Launch, SkillHost } from "../../../skills/capability.ts";
import { claude } from "../client.ts";
import { claudeHome } from "../home.ts";
import { claudeLogs } from "../logs.ts";

import { listAlwaysOnText } from "./always-on.ts";
import { BUILTINS, DEMOTABLE, selectBuiltins } from "./builtins.ts";
import { openExactCounter } from "./count-tokens.ts";
import { collectSkills, discoverSkills } from "./discover.ts";
import { isOn } from "./document.ts";
import { readSkillHistory } from "./history.ts";
import { captureListing, findInstall } from "./install.ts";
import { type ListingSettings, loadSettings, readListingSetting, readVariable } from "./settings.ts";

const DEFAULT_MODEL = "opus";
const STANDS_FOR = new Map([
  ["default", DEFAULT_MODEL],
  ["opusplan", "sonnet"],
]);
/** The client runs its current Opus in place of these models. */
const REPLACED = ["claude-opus-4", "claude-opus-4-1"];
const LONG = /\[1m\]$/i;
const HALF_LIFE_MS = 7 * 86_400_000;

export const claudeSkills: SkillHost = {
  id: claude.id,
  name: claude.name,
  version: "2.1.358",
  defaultModel: DEFAULT_MODEL,
  defaults: { max_desc_chars: 1536, budget_fraction: 0.01 },
  builtins: BUILTINS,
  isDemotable: (name) => DEMOTABLE.includes(name),
  clients: [{ ...claude, logs: claudeLogs }],
  projectFolder: ".claude",
  howToUnlist: "set it to user-invocable-only in skillOverrides",
  home: claudeHome,
  openExactCounter,
  launch: readLaunch,
  history: readSkillHistory,
  install: findInstall,
  capture: captureListing,
};

function readLaunch(cwd: string, env: Env): Launch {
  const settings = loadSettings(realPath(cwd), env);
  const budget = readVariable(settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET");
  const chars = Math.floor(Number(budget?.value));
  return {
    model: readVariable(settings, "ANTHROPIC_MODEL") ?? readListingSetting(settings, "model"),
    maxDescChars: readListingSetting(settings, "skillListingMaxDescChars"),
    budgetFraction: readListingSetting(settings, "skillListingBudgetFraction"),
    budgetChars: budget && chars > 0 && chars < Infinity ? { ...budget, value: chars } : undefined,
    skipped: settings.ignored,
    modelId: (name) => resolveModel(settings, name),
    windowOf: (model) => windowOf(settings, model),
    discover: () => discoverSkills(settings),
    collect: (paths) => collectSkills(settings, paths),
    listAlwaysOnText: (paths) => listAlwaysOnText(settings, paths),
    listedBuiltins: (builtins, skills) => selectBuiltins(settings, builtins, skills),
    rank: rankByUsage(settings, Date.now()),
  };
}

function resolveModel(settings: ListingSettings, name: string): string {
  const word = name.replace(LONG, "").toLowerCase();
  const alias = STANDS_FOR.get(word) ?? word;
  const id = modelId(claude, alias);
  if (id === alias) return name;
  const chosen = readVariable(settings, `ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`)?.value ?? id;
  return LONG.test(name) && !LONG.test(chosen) ? `${chosen}[1m]` : chosen;
}

function windowOf(settings: ListingSettings, model: string): ReturnType<Launch["windowOf"]> {
  const { tokenizer } = tokenizerOf(model);
  const stated = tokenizer === "o200k_base" && asCount(readVariable(settings, "CLAUDE_CODE_MAX_CONTEXT_TOKENS")?.value);
  const older = tokenizer === "claude_4_5" && !REPLACED.includes(plainId(model));
  const long = (!older || LONG.test(model)) && !isOn(readVariable(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT")?.value);
  return { tokens: stated || (long ? 1_000_000 : 200_000), charsPerToken: older ? 4 : 3 };
}

function rankByUsage({ state }: ListingSettings, now: number): Launch["rank"] {
  return (name) => {
    const figure = (key: string): number => Number(dig(state, "skillUsage", name, key));
    return figure("usageCount") * Math.max(0.5 ** ((now - figure("lastUsedAt")) / HALF_LIFE_MS), 0.1) || 0;
  };
}

import { modelId } from "../../../core/client.ts";
import { plainId } from "../../../core/prices.ts";
import type { Launch, SkillHost } from "../../../core/skills.ts";
import { tokenizerOf } from "../../../core/tokens/tokenizers.ts";
import { asCount, dig, type Env } from "../../../lib/values.ts";
import { realPath } from "../../../lib/walk.ts";
import { claude } from "../client.ts";
import { claudeHome } from "../home.ts";
import { claudeLifecycle } from "../lifecycle.ts";
import { BUILTINS, DEMOTABLE, listedBuiltins } from "./builtins.ts";
import { openExactCounter } from "./count-tokens.ts";
import { collect, discover } from "./discover.ts";
import { isOn } from "./document.ts";
import { history } from "./history.ts";
import { capture, install } from "./install.ts";
import { loadSettings, type Settings, setting, variable } from "./settings.ts";
import { standing } from "./standing.ts";

const DEFAULT_MODEL = "opus";
const STANDS_FOR = new Map([
  ["default", DEFAULT_MODEL],
  ["opusplan", "sonnet"],
]);
/** The client runs its current Opus in place of these. */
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
  clients: [claudeLifecycle],
  projectFolder: ".claude",
  howToUnlist: "set it to user-invocable-only in skillOverrides",
  home: claudeHome,
  openExactCounter,
  launch,
  history,
  install,
  capture,
};

function launch(cwd: string, env: Env): Launch {
  const settings = loadSettings(realPath(cwd), env);
  const budget = variable(settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET");
  const chars = Math.floor(Number(budget?.value));
  return {
    model: variable(settings, "ANTHROPIC_MODEL") ?? setting(settings, "model"),
    maxDescChars: setting(settings, "skillListingMaxDescChars"),
    budgetFraction: setting(settings, "skillListingBudgetFraction"),
    budgetChars: budget && chars > 0 && chars < Infinity ? { ...budget, value: chars } : undefined,
    skipped: settings.ignored,
    modelId: (name) => idOf(settings, name),
    windowOf: (model) => windowOf(settings, model),
    discover: () => discover(settings),
    collect: (paths) => collect(settings, paths),
    standing: () => standing(settings),
    listedBuiltins: (builtins, skills) => listedBuiltins(settings, builtins, skills),
    rank: rankAt(settings, Date.now()),
  };
}

function idOf(settings: Settings, name: string): string {
  const word = name.replace(LONG, "").toLowerCase();
  const alias = STANDS_FOR.get(word) ?? word;
  const id = modelId(claude, alias);
  if (id === alias) return name;
  const chosen = variable(settings, `ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`)?.value ?? id;
  return LONG.test(name) && !LONG.test(chosen) ? `${chosen}[1m]` : chosen;
}

function windowOf(settings: Settings, model: string): ReturnType<Launch["windowOf"]> {
  const { tokenizer } = tokenizerOf(model);
  const stated = tokenizer === "o200k_base" && asCount(variable(settings, "CLAUDE_CODE_MAX_CONTEXT_TOKENS")?.value);
  const older = tokenizer === "claude_4_5" && !REPLACED.includes(plainId(model));
  const long = (!older || LONG.test(model)) && !isOn(variable(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT")?.value);
  return { tokens: stated || (long ? 1_000_000 : 200_000), charsPerToken: older ? 4 : 3 };
}

function rankAt({ state }: Settings, now: number): Launch["rank"] {
  return (name) => {
    const figure = (key: string): number => Number(dig(state, "skillUsage", name, key));
    return figure("usageCount") * Math.max(0.5 ** ((now - figure("lastUsedAt")) / HALF_LIFE_MS), 0.1) || 0;
  };
}

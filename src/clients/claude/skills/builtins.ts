/** The skills inside Claude Code 2.1.358: the length of each one's entry, in the listing's order. */
import type { Builtin, Skill } from "../../../skills/capability.ts";
import { isOn } from "./document.ts";
import { findSkillOverride, type ListingSettings, readListingSetting, readVariable } from "./settings.ts";

export const BUILTINS: Builtin[] = Object.entries({
  dataviz: 1447,
  "update-config": 707,
  "keybindings-help": 248,
  "code-review": 1075,
  simplify: 188,
  "fewer-permission-prompts": 191,
  loop: 344,
  "claude-api": 1186,
  "workflow-authoring": 252,
  run: 368,
  "plugin-authoring": 275,
  init: 67,
  "security-review": 90,
}).map(([name, chars]) => ({ name, chars, width: name === "claude-api" ? 1184 : undefined }));

export const DEMOTABLE = ["init", "security-review"];
const SURVIVES_DISABLING = "plugin-authoring";

export function selectBuiltins(settings: ListingSettings, builtins: Builtin[], skills: Skill[]): Builtin[] {
  const disabled =
    readListingSetting(settings, "disableBundledSkills")?.value ||
    isOn(readVariable(settings, "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS")?.value);
  const shadowed = new Set(skills.filter(({ hidden }) => !hidden).map(({ name }) => name));
  return builtins.flatMap((builtin) => {
    const { name } = builtin;
    const override = findSkillOverride(settings, name)?.value ?? "on";
    if (shadowed.has(name) || (disabled && name !== SURVIVES_DISABLING)) return [];
    if (override === "name-only") return [{ name, chars: `- ${name}`.length }];
    return override === "on" ? [builtin] : [];
  });
}

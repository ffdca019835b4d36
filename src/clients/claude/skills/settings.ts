/** The chain of settings files, as far as it bears on the listing. */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { countNewlines } from "../../../lib/text.ts";
import type { Env, Fields } from "../../../lib/values.ts";
import type { SettingCause, Sourced } from "../../../skills/capability.ts";
import { claudeHome } from "../home.ts";
import { findSetting, findVariable, readClaudeState, readValidSettings, type SettingsChain } from "../precedence.ts";

const Override = Type.Union(
  (["on", "name-only", "user-invocable-only", "off"] as const).map((word) => Type.Literal(word)),
);
const Values = Type.Partial(
  Type.Object({
    model: Type.String(),
    env: Type.Record(Type.String(), Type.Unknown()),
    skillOverrides: Type.Record(Type.String(), Override),
    skillListingMaxDescChars: Type.Integer({ minimum: 1 }),
    skillListingBudgetFraction: Type.Number({ exclusiveMinimum: 0, maximum: 1 }),
    disableBundledSkills: Type.Boolean(),
    autoMemoryEnabled: Type.Boolean(),
    enabledPlugins: Type.Record(Type.String(), Type.Unknown()),
    extraKnownMarketplaces: Type.Record(Type.String(), Type.Unknown()),
    claudeMdExcludes: Type.Array(Type.String()),
  }),
);
type Values = Static<typeof Values>;

export interface ListingSettings extends SettingsChain<Values> {
  cwd: string;
  home: string;
  /** The content of `.claude.json`. */
  state: Fields;
}

export function loadSettings(cwd: string, env: Env): ListingSettings {
  return { ...readValidSettings(cwd, env, validate), cwd, home: claudeHome(env), state: readClaudeState(cwd, env) };
}

export function readListingSetting<Key extends keyof Values>(
  settings: ListingSettings,
  key: Key,
): Sourced<Exclude<Values[Key], undefined>> | undefined {
  const found = findSetting(settings, key);
  return found && { value: found.value, source: found.path };
}

export function readVariable(settings: ListingSettings, name: string): Sourced<string> | undefined {
  const found = findVariable(settings, name);
  return found && { value: found.value, source: found.path ? `${name} in ${found.path}` : name };
}

export function mergeSetting({ layers }: ListingSettings, key: "enabledPlugins" | "extraKnownMarketplaces"): Fields {
  return Object.assign({}, ...layers.toReversed().map(({ values }) => values[key]));
}

export function findSkillOverride(
  { layers }: ListingSettings,
  name: string,
): (SettingCause & { value: Static<typeof Override> }) | undefined {
  const layer = layers.find(({ values }) => Object.hasOwn(values.skillOverrides ?? {}, name));
  const value = layer?.values.skillOverrides?.[name];
  if (!layer || !value) return undefined;
  const at = layer.text.indexOf(JSON.stringify(name), layer.text.indexOf('"skillOverrides"'));
  const line = countNewlines(layer.text.slice(0, Math.max(0, at))) + 1;
  return { value, why: `skillOverrides sets it to ${value}`, file: layer.path, line };
}

function validate(values: Fields): Values {
  if (Value.Check(Values, values)) return values;
  throw new Error(`${Value.Errors(Values, values).First()?.path.slice(1)} has a value that is not allowed`);
}

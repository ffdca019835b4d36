/** The chain of settings files, as far as it bears on the listing. */
import { dirname, join, resolve } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import type { Cause, Skipped, Sourced } from "../../../core/skills.ts";
import { attempt, messageOf } from "../../../lib/errors.ts";
import { readText } from "../../../lib/files.ts";
import { findCheckout } from "../../../lib/git.ts";
import { MAX_SETTINGS_BYTES } from "../../../lib/settings-files.ts";
import type { Env, Fields } from "../../../lib/values.ts";
import { countNewlines } from "../../../outline/source.ts";
import { claudeHome } from "../home.ts";
import { CLAUDE_SETTINGS, claudeState, managedFiles } from "../lifecycle.ts";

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

export interface Settings {
  cwd: string;
  env: Env;
  home: string;
  managedFolder: string;
  /** The weakest first. */
  layers: { path: string; text: string; values: Values }[];
  /** `.claude.json` */
  state: Fields;
  skipped: Skipped[];
}

export function loadSettings(cwd: string, env: Env): Settings {
  const home = claudeHome(env);
  const [local, shared] = CLAUDE_SETTINGS;
  const user = join(home, "settings.json");
  const managed = managedFiles().reverse();
  // From a subfolder the client reads the repository's local settings, but not its shared ones.
  const paths = new Set([
    user,
    resolve(cwd, shared),
    resolve(cwd, local),
    resolve(findCheckout(cwd), local),
    ...managed,
  ]);
  const skipped: Skipped[] = [];
  return {
    cwd,
    env,
    home,
    managedFolder: dirname(managed[0] ?? user),
    layers: [...paths].flatMap((path) => readLayer(path, skipped)),
    state: claudeState(cwd, env),
    skipped,
  };
}

export function setting<K extends keyof Values>(
  { layers }: Settings,
  key: K,
): Sourced<NonNullable<Values[K]>> | undefined {
  const layer = layers.findLast(({ values }) => values[key] !== undefined);
  const value = layer?.values[key];
  return layer && value !== undefined ? { value, source: layer.path } : undefined;
}

/** A settings file's `env` wins over the shell's. */
export function variable({ layers, env }: Settings, name: string): Sourced<string> | undefined {
  const layer = layers.findLast(({ values }) => values.env?.[name] !== undefined);
  const value = `${(layer ? layer.values.env : env)?.[name] ?? ""}`;
  return value ? { value, source: layer ? `${name} in ${layer.path}` : name } : undefined;
}

export function merged({ layers }: Settings, key: "enabledPlugins" | "extraKnownMarketplaces"): Fields {
  return Object.assign({}, ...layers.map(({ values }) => values[key]));
}

export function overrideOf(
  { layers }: Settings,
  name: string,
): (Cause & { value: Static<typeof Override> }) | undefined {
  const layer = layers.findLast(({ values }) => Object.hasOwn(values.skillOverrides ?? {}, name));
  const value = layer?.values.skillOverrides?.[name];
  if (!layer || !value) return undefined;
  const at = layer.text.indexOf(JSON.stringify(name), layer.text.indexOf('"skillOverrides"'));
  const line = countNewlines(layer.text.slice(0, Math.max(0, at))) + 1;
  return { value, why: `skillOverrides sets it to ${value}`, file: layer.path, line };
}

/** One comment, trailing comma or wrong value makes the client ignore the whole file. */
function readLayer(path: string, skipped: Skipped[]): Settings["layers"] {
  try {
    const text = readText(path, MAX_SETTINGS_BYTES);
    if (!text?.trim()) return [];
    // The parser's message quotes the text, and the file may be a link to a private one.
    const values: unknown = attempt(() => JSON.parse(text));
    if (values === undefined) throw new Error("it is not valid JSON");
    if (Value.Check(Values, values)) return [{ path, text, values }];
    throw new Error(`${Value.Errors(Values, values).First()?.path.slice(1) || "it"} has a value that is not allowed`);
  } catch (error) {
    skipped.push({ path, why: `the client ignores this whole file: ${messageOf(error)}` });
    return [];
  }
}

/** Which of Claude Code's settings files there are, and which wins. The hook may load this, so it imports no schema. */
import { join, resolve } from "node:path";
import { attempt, messageOf } from "../../lib/errors.ts";
import { memoizedInWatch, readText } from "../../lib/files.ts";
import { findCheckout } from "../../lib/git.ts";
import { homeOf } from "../../lib/home.ts";
import { MAX_SETTINGS_BYTES, readSettings } from "../../lib/settings-files.ts";
import { dig, type Env, type Fields, isFields } from "../../lib/values.ts";
import { claudeHome } from "./home.ts";
import { findServerCache, listManagedFiles, listManagedLayers } from "./managed.ts";

export type SettingsScope = "managed" | "local" | "project" | "user";

export interface SettingsFile {
  scope: SettingsScope;
  path: string;
}

export interface SettingsLayer<Values = Fields> extends SettingsFile {
  text: string;
  values: Values;
}

/** The settings that the client would start with. */
export interface SettingsChain<Values = Fields> {
  /** The settings files, highest precedence first. */
  layers: SettingsLayer<Values>[];
  /** The files that the client ignores, each with the cause. */
  ignored: { path: string; why: string }[];
  env: Env;
}

/** The value in effect, and where it is set. A variable from the shell has no path. */
export type Effective<Value> = { value: Value } & (SettingsFile | { scope: "shell"; path?: undefined });

/** A project's settings files, higher precedence first. */
export const CLAUDE_SETTINGS = [".claude/settings.local.json", ".claude/settings.json"] as const;

export function findUserSettings(env: Env): string {
  return join(claudeHome(env), "settings.json");
}

/**
 * Lists the files that apply when the client starts in `cwd`, highest precedence first. Without `cwd`, project files
 * are left out.
 */
export function listSettingsFiles(cwd: string | undefined, env: Env): SettingsFile[] {
  const [local, shared] = CLAUDE_SETTINGS;
  const user = findUserSettings(env);
  const inScope = (scope: SettingsScope, paths: string[]): SettingsFile[] =>
    [...new Set(paths)].map((path) => ({ scope, path }));
  return [
    ...inScope("managed", [findServerCache(env), ...listManagedFiles()]),
    // From a subfolder the client reads the repository's local settings, but not its shared ones.
    ...inScope("local", cwd ? [resolve(findCheckout(cwd), local), resolve(cwd, local)] : []),
    ...inScope("project", cwd && resolve(cwd, shared) !== user ? [resolve(cwd, shared)] : []),
    ...inScope("user", [user]),
  ];
}

/** Reads the settings without checking their values. The result may be shared, so it must not be modified. */
export const readSettingsChain = memoizedInWatch((cwd, env) => readValidSettings(cwd, env, (values) => values));

/**
 * Reads the settings as the client would. It ignores a whole file for one comment or trailing comma, or for a value on
 * which `validate` throws.
 */
export function readValidSettings<Values>(
  cwd: string | undefined,
  env: Env,
  validate: (values: Fields) => Values,
): SettingsChain<Values> {
  const chain: SettingsChain<Values> = { layers: [], ignored: [], env };
  const managed = listManagedLayers(env).map(({ path, text }) => ({ scope: "managed" as const, path, text }));
  const others = listSettingsFiles(cwd, env).filter(({ scope }) => scope !== "managed");
  const files: (SettingsFile & { text?: string })[] = [...managed, ...others];
  for (const file of files) {
    try {
      const text = file.text ?? readText(file.path, MAX_SETTINGS_BYTES);
      if (!text?.trim()) continue;
      // The parser's message is dropped, since it quotes the text, and the file may be a link to a private one.
      const values: unknown = attempt(() => JSON.parse(text));
      if (!isFields(values)) throw new Error(`it is not ${values === undefined ? "valid JSON" : "a JSON object"}`);
      chain.layers.push({ ...file, text, values: validate(values) });
    } catch (error) {
      chain.ignored.push({ path: file.path, why: `the client ignores this whole file: ${messageOf(error)}` });
    }
  }
  return chain;
}

export function findSetting<Values, Key extends keyof Values>(
  { layers }: SettingsChain<Values>,
  key: Key,
): (SettingsFile & { value: Exclude<Values[Key], undefined> }) | undefined {
  const layer = layers.find(({ values }) => values[key] !== undefined);
  return layer && { scope: layer.scope, path: layer.path, value: layer.values[key] as Exclude<Values[Key], undefined> };
}

/** A settings file's `env` wins over the shell's, and an empty value there unsets the variable. */
export function findVariable({ layers, env }: SettingsChain<unknown>, name: string): Effective<string> | undefined {
  const layer = layers.find(({ values }) => dig(values, "env", name) !== undefined);
  const value = `${(layer ? dig(layer.values, "env", name) : env[name]) ?? ""}`;
  if (!value) return undefined;
  return layer ? { value, scope: layer.scope, path: layer.path } : { value, scope: "shell" };
}

/** What the client records for itself in `.claude.json`, such as which folders are trusted. */
export function readClaudeState(folder: string, env: Env): Fields {
  return readSettings(folder, join(env.CLAUDE_CONFIG_DIR ? claudeHome(env) : homeOf(env), ".claude.json"));
}

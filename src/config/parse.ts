import type { ParsedConfig, Problem } from "../core/project.ts";
import { messageOf } from "../lib/errors.ts";
import { asList, type Fields, isFields } from "../lib/values.ts";
import { convert, describeFault, type ValueSchema } from "./convert.ts";
import { refineValue } from "./refine.ts";

const BEYOND_RIGHT = "ignored: only your own config can set this, or a repository whose hooks you trust";

/** The config's schema as plain data. */
export interface ConfigRules {
  defaults: Fields;
  /** The rule for a top-level key; undefined if there is no such key. */
  findRule(key: string): ValueSchema | undefined;
}

/** The user's config, which a repository's config refines. */
export interface BaseConfig {
  config: Fields;
  /** The repository is not trusted, so it can change only what each key's rule lets it. */
  isLimit: boolean;
}

/** Every valid key of a config's text, over the base or else over the defaults that the rules give. */
export function applyRules(text: string, rules: ConfigRules, base?: BaseConfig): ParsedConfig<Fields> {
  const brokenConfig = (cause: string): ParsedConfig<Fields> => rejectConfig(cause, rules, base);
  if (text.includes("\0")) return brokenConfig("the file is not UTF-8 text; save it as UTF-8");
  let parsed: unknown;
  try {
    parsed = Bun.YAML.parse(text);
  } catch (error) {
    return brokenConfig(messageOf(error));
  }
  // A closing "---" adds an empty document.
  const closed = Array.isArray(parsed) && parsed.length === 2 && parsed[1] === null;
  const document = (closed ? asList(parsed)[0] : parsed) ?? {};
  if (!isFields(document)) {
    return brokenConfig("the file must be one mapping of keys to values");
  }

  const config = { ...(base?.config ?? rules.defaults) };
  const problems: Problem[] = [];
  for (const [written, given] of Object.entries(document)) {
    const key = written.toLowerCase();
    const rule = rules.findRule(key);
    if (!rule) {
      problems.push({ severity: "warning", key, cause: "unknown key, ignored" });
    } else if (given !== null && given !== "" && given !== config[key]) {
      const value = convert(rule, given);
      if (value === undefined) problems.push({ severity: "error", key, cause: describeProblem(key, rule, given) });
      else if (!base) config[key] = value;
      else {
        const overlay = { user: config[key], value, written: given };
        const wanted = refineValue(rule, overlay, "any");
        config[key] = base.isLimit ? refineValue(rule, overlay) : wanted;
        if (!Bun.deepEquals(config[key], wanted)) problems.push({ severity: "warning", key, cause: BEYOND_RIGHT });
      }
    }
  }
  return { config, problems };
}

/** The defaults, for a config that cannot be read at all. */
export function rejectConfig(cause: string, rules: ConfigRules, base?: BaseConfig): ParsedConfig<Fields> {
  return { config: { ...(base?.config ?? rules.defaults) }, problems: [{ severity: "error", cause }] };
}

function describeProblem(key: string, rule: ValueSchema, given: unknown): string {
  const newer = key === "version" && typeof given === "number" && given > (rule.maximum ?? 0);
  return newer ? "written for a newer release; upgrade token-optimizer" : describeFault(rule, given);
}

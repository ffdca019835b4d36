import { messageOf } from "../lib/errors.ts";
import { asList, type Fields, isFields } from "../lib/values.ts";
import { causeOf, convert } from "./convert.ts";
import { configRules } from "./rules.ts" with { type: "macro" };
import type { Rule } from "./rules.ts";
import type { Config } from "./schema.ts";

/** An error makes the hook pass everything; a warning changes nothing. A cause never quotes the file. */
export interface Problem {
  severity: "error" | "warning";
  key?: string;
  cause: string;
}

export interface ParsedConfig {
  /** The defaults, overlaid with every valid key. */
  config: Config;
  problems: Problem[];
}

const RULES = new Map(Object.entries(configRules()));

export function defaultConfig(): Config {
  const config: Fields = {};
  for (const [key, rule] of RULES) config[key] = rule.default;
  return config as Config;
}

export function parseConfig(text: string): ParsedConfig {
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

  const config: Fields = defaultConfig();
  const problems: Problem[] = [];
  for (const [written, given] of Object.entries(document)) {
    const key = written.toLowerCase();
    const rule = RULES.get(key);
    if (!rule) {
      problems.push({ severity: "warning", key, cause: "unknown key, ignored" });
    } else if (given !== null && given !== "" && given !== rule.default) {
      const value = convert(rule, given);
      if (value !== undefined) config[key] = value;
      else problems.push({ severity: "error", key, cause: problemWith(key, rule, given) });
    }
  }
  return { config: config as Config, problems };
}

export function brokenConfig(cause: string): ParsedConfig {
  return { config: defaultConfig(), problems: [{ severity: "error", cause }] };
}

function problemWith(key: string, rule: Rule, given: unknown): string {
  const newer = key === "version" && typeof given === "number" && given > (rule.maximum ?? 0);
  return newer ? "written for a newer release; upgrade token-optimizer" : causeOf(rule, given);
}

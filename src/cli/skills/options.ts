/** The flags that the skills commands share, and the context that they make. */
import type { ArgsDef, StringArgDef } from "citty";
import { requireValidConfig } from "../../config/problems.ts";
import { loadCapabilities } from "../../core/client.ts";
import { usageError } from "../../lib/errors.ts";
import { asText, type Fields } from "../../lib/values.ts";
import { openProject } from "../../project/open.ts";
import { CACHE_TTLS, SKILL_CLIENTS } from "../../skills/answers.ts";
import { type AuditContext, type AuditRequest, openContext } from "../../skills/context.ts";
import { FLAGS, parseChoice } from "../command.ts";

export const PATHS = {
  path: {
    type: "positional",
    required: false,
    description: "Skills or folders of them, in place of the installed ones",
  },
} as const satisfies ArgsDef;

export const COMMON_FLAGS = {
  model: { type: "string", valueHint: "id", description: "The model, by id or alias" },
  "no-config": { type: "boolean", description: "Ignore what skills setup and skills calibrate saved" },
  "allow-outside": {
    ...FLAGS["allow-outside"],
    description: "Read what the repository points to at or under this path",
  },
  config: FLAGS.config,
  json: FLAGS.json,
} as const satisfies ArgsDef;

export const LIMIT_FLAGS = {
  "budget-chars": { type: "string", valueHint: "n", description: "The listing's budget, or none" },
  "budget-fraction": {
    type: "string",
    valueHint: "share",
    description: "The budget as a share of the window, as 0.01",
  },
  "max-desc-chars": { type: "string", valueHint: "n", description: "The cap on one description, or none" },
} as const satisfies ArgsDef;

export const USAGE_FLAGS = {
  sessions: { type: "string", valueHint: "n", description: "Conversations a month (200 until measured)" },
  requests: { type: "string", valueHint: "n", description: "Requests a conversation (40 until measured)" },
  invocations: { type: "string", valueHint: "n", description: "Invocations of each skill a month (20 until measured)" },
  "cache-ttl": { type: "string", valueHint: CACHE_TTLS.join("|"), description: "Which rate cache writes have" },
} as const satisfies ArgsDef;

export const AUDIT_FLAGS = {
  ...USAGE_FLAGS,
  "no-cache": { type: "boolean", description: "Price without prompt caching" },
  exact: {
    type: "boolean",
    description: "Send listing entries and bodies to the provider's count_tokens, with your key",
  },
  ...LIMIT_FLAGS,
  "context-window": {
    type: "string",
    valueHint: "tokens",
    description: "The window, if it is not the model's usual one",
  },
  ...COMMON_FLAGS,
} as const satisfies ArgsDef;

const MOST = 1e9;

export function defineOutputFlags(
  usual: string,
): typeof PATHS & typeof AUDIT_FLAGS & { output: StringArgDef & { type: "string" } } {
  const description = `The file to write, in place of ${usual}`;
  return { ...PATHS, output: { type: "string", alias: "o", valueHint: "file", description }, ...AUDIT_FLAGS };
}

export async function openContextFromArgs(args: Fields, overrides: Partial<AuditRequest> = {}): Promise<AuditContext> {
  const flags = parseFlags(args);
  const [client] = await loadCapabilities(SKILL_CLIENTS, "skills");
  if (!client) throw new Error("no client lists skills");
  const project = openProject(process.cwd(), asText(args.config));
  requireValidConfig(project);
  return openContext({
    host: client.skills,
    cwd: process.cwd(),
    root: project.root,
    env: Bun.env,
    prices: project.config.prices,
    flags,
    allowOutside: asText(args["allow-outside"]),
    // citty reads --no-x as x: false.
    cached: args.cache !== false,
    useSaved: args.config !== false,
    ...overrides,
  });
}

/** Returns only the flags that were given. */
export function parseFlags(args: Fields): AuditRequest["flags"] {
  const given = <T>(flag: string, read: (flag: string, value: string) => T): T | undefined =>
    typeof args[flag] === "string" ? read(`--${flag}`, args[flag]) : undefined;
  if (args.model === "") throw usageError("--model needs a model's id or alias");
  const flags = {
    model: asText(args.model),
    sessions: given("sessions", parseAmount),
    requests: given("requests", (flag, value) => parseAmount(flag, value, 1)),
    invocations: given("invocations", parseAmount),
    cache_ttl: parseChoice("cache-ttl", asText(args["cache-ttl"]), CACHE_TTLS),
    budget_chars: given("budget-chars", parseCharacterLimit),
    budget_fraction: given("budget-fraction", (flag, value) => parseAmount(flag, value, 0.000001, 1)),
    max_desc_chars: given("max-desc-chars", parseCharacterLimit),
    context_window: given("context-window", (flag, value) => parseAmount(flag, value, 1)),
  };
  return Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
}

export function parseAmount(label: string, value: string, least = 0, most = MOST): number {
  if (/^(\d+|\d*\.\d+)$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
  throw usageError(`${label} must be a number from ${least} to ${most}, not ${value || "nothing"}`);
}

export function parseCharacterLimit(label: string, value: string): number | "none" {
  return value.toLowerCase() === "none" ? "none" : Math.floor(parseAmount(label, value, 1));
}

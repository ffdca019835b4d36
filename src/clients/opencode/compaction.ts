/**
 * When OpenCode compacts: some way under a model's limit on input, which each model's entry in the settings can lower.
 * The keys that look meant for this do not serve. `compaction.window` is ignored, `compaction.reserved` does nothing on
 * 1.x for a model with no such limit, and one `compaction.buffer` would have to suit models of every size.
 */
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import { plainId } from "../../core/prices.ts";
import { memoized } from "../../lib/memoize.ts";
import { asCount, asFields, dig, type Env } from "../../lib/values.ts";
import { findListedLimit, type ModelLimit, nameLoggedModel, parseLimit } from "./catalogue.ts";
import {
  declareSetting,
  describeFound,
  type Found,
  findValue,
  type Layer,
  nameProviderKey,
  readChain,
  type SettingKey,
  splitName,
} from "./config.ts";
import { TRIAL_MODEL } from "./driver.ts";
import { findMajorVersion, requireRange } from "./versions.ts";

/** Older releases do not take a limit on input from the settings. */
const ACCEPTING = ">=1.14.34";
const BUFFER_KEY: SettingKey = { older: ["compaction", "reserved"], newer: ["compaction", "buffer"] };
const OFF_VARIABLE = "OPENCODE_DISABLE_AUTOCOMPACT";
/** The longest answer that 1.x asks for, in tokens. */
const MOST_OUTPUT = 32_000;
/** The tokens that 1.x keeps free under a limit on input. */
const RESERVED = 20_000;
/** 2.x keeps this share of the limit free, and at least this many tokens. */
const [FREE_SHARE, LEAST_FREE] = [0.15, 16_000];

/** The default points are cached, since a plan asks for them many times for every thread. */
const findDefaultPoints = memoized((env: Env) =>
  memoized((cwd: string | undefined) => {
    const chain = readChain(cwd, env);
    return memoized((name: string) => {
      const limit = findListedLimit(name, env) ?? findWidestLimit(name, chain, env);
      return limit && findPoint(limit, chain, env);
    });
  }),
);

export const opencodeCompaction: Compaction = {
  minimum: 100_000,
  maximum: 800_000,
  recommended: [150_000, 200_000, 300_000, 400_000],
  meaning: "It compacts at this many tokens",
  reserve: 0,
  keptTokens: 15_000,
  // 1.x sends the history for a summary as one flattened text, where 2.x adds a prompt to the cached context.
  adapt: (env) => (findMajorVersion(env) === 1 ? { summarisesCold: true, summarisedResultLength: 2000 } : {}),
  findDefaultPoint: (model, _largestPrompt, conversation, env) =>
    findDefaultPoint(nameLoggedModel(model, conversation), conversation.cwd, env) ?? Infinity,
  listOverrides,
  perModel: {
    trialModel: TRIAL_MODEL,
    findUpsetChoice,
    nameModel(model, conversation, env) {
      const name = nameLoggedModel(model, conversation);
      return findDefaultPoint(name, undefined, env) === undefined ? undefined : name;
    },
    // 1.x refuses to start with a part of a limit, so all of it is one setting, which is undone whole or not at all.
    listSettings(name, window, env) {
      const chain = readChain(undefined, env);
      const limit = findWidestLimit(name, chain, env);
      if (!limit || findPoint(limit, chain, env) <= window) return [];
      const value = { context: limit.context, input: findInputLimit(limit, window, chain, env), output: limit.output };
      return [declareSetting(nameLimitKey(name), value, env, [requireRange(ACCEPTING, env)])];
    },
    readPoint(name, path, value, env) {
      const limit = Bun.deepEquals(path.slice(1), nameLimitKey(name).older.slice(1)) && completeLimit(name, value, env);
      return limit ? findPoint(limit, readChain(undefined, env), env) : undefined;
    },
  },
};

/** A project's settings can keep more of the limit free than the user's do. */
function findDefaultPoint(name: string | undefined, cwd: string | undefined, env: Env): number | undefined {
  return name ? findDefaultPoints(env)(cwd)(name) : undefined;
}

function listOverrides(cwd: string | undefined, env: Env): PointOverride[] {
  const chain = readChain(cwd, env);
  const auto = findValue(chain, { older: ["compaction", "auto"] }, env);
  if (auto?.value === false) return [{ point: Infinity, source: describeFound(auto) }];
  if (findMajorVersion(env) === 1 && /^(1|true)$/i.test(env[OFF_VARIABLE] ?? ""))
    return [{ point: Infinity, source: OFF_VARIABLE }];
  const names = chain
    .flatMap(({ values }) => [values.provider, values.providers].flatMap((all) => Object.entries(asFields(all))))
    .flatMap(([provider, entry]) => Object.keys(asFields(dig(entry, "models"))).map((model) => `${provider}/${model}`));
  return [...new Set(names)].flatMap((name) => {
    const found = findValue(chain, nameLimitKey(name), env);
    const limit = found && completeLimit(name, found.value, env);
    if (!found || !limit) return [];
    const point = findPoint(limit, chain, env);
    return { point, source: describeFound(found), model: plainId(name), name, isUserWindow: found.isUser };
  });
}

/**
 * A project's buffer was chosen for the model's whole limit. Under our lower one, 2.x ignores it if it no longer fits,
 * and so may compact later. One that barely fits leaves hardly any context.
 */
function findUpsetChoice(name: string, window: number, cwd: string, env: Env): PointOverride | undefined {
  const [chain, users] = [readChain(cwd, env), readChain(undefined, env)];
  const isProjects = (found: Found | undefined): found is Found =>
    found !== undefined && !users.some(({ source }) => source === found.source);
  const [buffer, limit] = [findValue(chain, BUFFER_KEY, env), findWidestLimit(name, users, env)];
  if (!limit || !isProjects(buffer) || isProjects(findValue(chain, nameLimitKey(name), env))) return undefined;
  const point = findPoint(limit, chain, env);
  const moved = findPoint({ ...limit, input: findInputLimit(limit, window, users, env) }, chain, env);
  return moved > point || moved < Math.min(point, window) / 2 ? { point, source: describeFound(buffer) } : undefined;
}

function nameLimitKey(name: string): SettingKey {
  const [provider, model] = splitName(name);
  return nameProviderKey(provider, ["models", model, "limit"]);
}

/** A setting's limit, with the catalogue's figures for those that it leaves out. */
function completeLimit(name: string, value: unknown, env: Env): ModelLimit | undefined {
  return value === undefined ? undefined : parseLimit({ ...findListedLimit(name, env), ...asFields(value) });
}

/** The limit that a model has while the settings say nothing about its input. */
function findWidestLimit(name: string, chain: Layer[], env: Env): ModelLimit | undefined {
  const { input, ...own } = asFields(findValue(chain, nameLimitKey(name), env)?.value);
  return completeLimit(name, own, env);
}

function findPoint({ context, input, output }: ModelLimit, chain: Layer[], env: Env): number {
  const isVersion1 = findMajorVersion(env) === 1;
  const buffer = findValue(chain, BUFFER_KEY, env)?.value;
  if (isVersion1) {
    return input ? input - (asCount(buffer) ?? Math.min(RESERVED, output)) : context - Math.min(MOST_OUTPUT, output);
  }
  const size = Math.min(input ?? context, context);
  const chosen = typeof buffer === "string" ? Math.round((size * Number.parseFloat(buffer)) / 100) : asCount(buffer);
  return size - (chosen !== undefined && chosen < size ? chosen : Math.max(Math.floor(size * FREE_SHARE), LEAST_FREE));
}

/**
 * Finds the limit on input at which a model compacts at this point. 2.x ignores a buffer that is larger than the limit,
 * so the search comes down from the top, in steps that cannot pass the answer.
 */
function findInputLimit(limit: ModelLimit, point: number, chain: Layer[], env: Env): number {
  let input = limit.input ?? limit.context;
  for (;;) {
    const excess = findPoint({ ...limit, input }, chain, env) - point;
    if (excess <= 0) return input;
    input -= excess;
  }
}

/** The limits of each model, from the catalogue that OpenCode downloads and keeps. */
import { join } from "node:path";
import type { Conversation } from "../../core/ledger.ts";
import { attempt } from "../../lib/errors.ts";
import { homeOf } from "../../lib/home.ts";
import { readSettings } from "../../lib/settings-files.ts";
import { asCount, asFields, dig, type Env, type Fields } from "../../lib/values.ts";
import { withReadOnly } from "../shared/logs/read-only.ts";
import { listDatabases } from "./logs.ts";
import { findMajorVersion } from "./versions.ts";

/** A model's limits, in tokens. */
export interface ModelLimit {
  context: number;
  input?: number;
  output: number;
}

/** The one row of 2.x's table of keys and values that we read. */
const CATALOGUE_QUERY = "SELECT value ->> 'body' AS body FROM kv WHERE key = 'models-dev:v2:catalog'";

/** The long-context models that are built into 1.19.5, for a machine that has downloaded no catalogue. */
const BUILT_IN: [names: RegExp, limit: ModelLimit][] = [
  [
    /^anthropic\/claude-(fable-5(-1)?|haiku-5-5|opus-(4-[678]|5(-5)?)|sonnet-(4-6|5(-5)?))$/,
    { context: 1_000_000, output: 128_000 },
  ],
  [
    /^openai\/gpt-(5\.[45](-pro)?|5\.6(-luna|-sol|-terra)?|6-(astra|luna|sol)|6\.1-(sol|terra))$/,
    { context: 1_050_000, input: 922_000, output: 128_000 },
  ],
];

const catalogues = new WeakMap<Env, Map<string, ModelLimit>>();

/** `name` is `provider/model`. */
export function findListedLimit(name: string, env: Env): ModelLimit | undefined {
  const listed = catalogues.getOrInsertComputed(env, readCatalogue).get(name);
  return listed ?? BUILT_IN.find(([names]) => names.test(name))?.[1];
}

/**
 * Names a logged model as the settings do. A faster tier is a model of its own there, which our settings for the plain
 * one would not reach, so it has no name.
 */
export function nameLoggedModel(model: string, { setup: { provider }, threads }: Conversation): string | undefined {
  if (!provider || threads[0]?.steps.at(-1)?.terms?.tier) return undefined;
  return `${provider}/${model}`;
}

export function parseLimit(value: unknown): ModelLimit | undefined {
  const [context, input, output] = ["context", "input", "output"].map((key) => asCount(dig(value, key)));
  return context && output ? { context, input: input || undefined, output } : undefined;
}

function readCatalogue(env: Env): Map<string, ModelLimit> {
  const file =
    env.OPENCODE_MODELS_PATH ?? join(env.XDG_CACHE_HOME || join(homeOf(env), ".cache"), "opencode/models.json");
  const stored = findMajorVersion(env) === 2 && !env.OPENCODE_MODELS_PATH ? readStoredCatalogue(env) : undefined;
  const limits = new Map<string, ModelLimit>();
  for (const [provider, entry] of Object.entries(stored ?? readSettings("/", file))) {
    for (const [model, facts] of Object.entries(asFields(dig(entry, "models")))) {
      const limit = parseLimit(dig(facts, "limit"));
      if (limit) limits.set(`${provider}/${model}`, limit);
    }
  }
  return limits;
}

function readStoredCatalogue(env: Env): Fields | undefined {
  for (const file of listDatabases(env)) {
    const row = attempt(() => withReadOnly(file, (database) => database.query(CATALOGUE_QUERY).get()));
    const catalogue = attempt(() => JSON.parse(`${dig(row, "body")}`));
    if (catalogue) return asFields(catalogue);
  }
  return undefined;
}

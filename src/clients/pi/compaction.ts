/** When pi compacts: once a context leaves less than `reserveTokens` of its model's limit free, even inside a turn. */
import type { Compaction, PointOverride } from "../../core/compaction.ts";
import type { Conversation } from "../../core/ledger.ts";
import { plainId } from "../../core/prices.ts";
import { memoized } from "../../lib/memoize.ts";
import { asAmount, asFields, dig, type Env } from "../../lib/values.ts";
import { findContextLimit } from "./catalogue.ts";
import { TRIAL_MODEL } from "./driver.ts";
import { declareSetting, findUserSettings, listSettingsFiles, readUserSettings } from "./settings.ts";

const DEFAULT_RESERVE = 16_384;
const DEFAULT_KEPT_TOKENS = 20_000;
const MOST_KEPT_SHARE = 0.25;
/** The first version with a reserve for each model. One reserve for all would leave smaller models no room. */
const SINCE = "0.86.0";

/** The reserve of a model that has none of its own, for a client that starts in `cwd`. */
const findUsualReserve = memoized((env: Env) =>
  memoized(
    (cwd: string | undefined) =>
      listSettingsFiles(cwd, env)
        .map(({ values }) => asAmount(dig(values, "compaction", "reserveTokens")))
        .find((reserve) => reserve !== undefined) ?? DEFAULT_RESERVE,
  ),
);

export const piCompaction: Compaction = {
  minimum: 100_000,
  maximum: 900_000,
  recommended: [200_000, 250_000, 300_000, 350_000],
  meaning: "It compacts once a context is this large",
  reserve: 0,
  adapt: (env) => ({ summarisesCold: true, summarisedResultLength: 2000, keptTokens: findKeptTokens(undefined, env) }),
  findDefaultPoint: (model, _largestPrompt, conversation, env) =>
    findPoint(nameModel(model, conversation), findUsualReserve(env)(conversation.cwd), env) ?? Infinity,
  listOverrides,
  perModel: {
    nameModel(model, conversation, env) {
      const name = nameModel(model, conversation);
      return findContextLimit(name, env) ? name : undefined;
    },
    listSettings(name, window, env) {
      const reserve = (findContextLimit(name, env) ?? 0) - window;
      if (reserve <= findUsualReserve(env)(undefined)) return [];
      const { needs = [], ...setting } = declareSetting(locateReserve(name), reserve, SINCE, env);
      return [{ ...setting, needs: [...needs, () => explainLackOfRoom(name, window, env)] }];
    },
    readPoint: (name, path, value, env) =>
      Bun.deepEquals(path, locateReserve(name)) ? findPoint(name, asAmount(value), env) : undefined,
    findUpsetChoice,
    trialModel: TRIAL_MODEL,
  },
};

/** The ledger has put a local provider's name before its model's already. */
function nameModel(model: string, { setup: { provider } }: Conversation): string {
  return model.startsWith(`${provider}/`) ? model : `${provider}/${model}`;
}

function locateReserve(name: string): string[] {
  return ["compaction", "modelOverrides", name, "reserveTokens"];
}

function findPoint(name: string, reserve: number | undefined, env: Env): number | undefined {
  const limit = findContextLimit(name, env);
  return limit && limit - (reserve ?? findUsualReserve(env)(undefined));
}

/** A model's own reserve in the user's file wins over a project's reserve for all models. */
function findUpsetChoice(name: string, window: number, cwd: string, env: Env): PointOverride | undefined {
  const file = listSettingsFiles(cwd, env).find(({ isUsers }) => !isUsers);
  if (!file || dig(file.values, ...locateReserve(name)) !== undefined) return undefined;
  const reserve = asAmount(dig(file.values, "compaction", "reserveTokens"));
  const point = reserve === undefined ? undefined : findPoint(name, reserve, env);
  return point !== undefined && point < window
    ? { point, source: `compaction.reserveTokens in ${file.path}` }
    : undefined;
}

/** pi keeps the latest tokens beside a summary. Too many of them would have it compact again at once. */
function explainLackOfRoom(name: string, window: number, env: Env): string | undefined {
  return findKeptTokens(name, env) > window * MOST_KEPT_SHARE
    ? `keepRecentTokens in ${findUserSettings(env)} leaves too little room in that window`
    : undefined;
}

function findKeptTokens(name: string | undefined, env: Env): number {
  const { compaction } = readUserSettings(env);
  const own = name && dig(compaction, "modelOverrides", name, "keepRecentTokens");
  return asAmount(own) ?? asAmount(dig(compaction, "keepRecentTokens")) ?? DEFAULT_KEPT_TOKENS;
}

function listOverrides(cwd: string | undefined, env: Env): PointOverride[] {
  const files = listSettingsFiles(cwd, env);
  const switched = files.find(({ values }) => dig(values, "compaction", "enabled") !== undefined);
  if (switched && dig(switched.values, "compaction", "enabled") === false)
    return [{ point: Infinity, source: `compaction.enabled in ${switched.path}` }];
  return files.flatMap(({ path, values, isUsers }) =>
    Object.keys(asFields(dig(values, "compaction", "modelOverrides"))).flatMap((name) => {
      const reserve = asAmount(dig(values, ...locateReserve(name)));
      const point = reserve === undefined ? undefined : findPoint(name, reserve, env);
      const source = `the reserveTokens of ${name} in ${path}`;
      return point === undefined ? [] : { point, source, model: plainId(name), isUserWindow: isUsers };
    }),
  );
}

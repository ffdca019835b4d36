import { type Client, loadCapabilities } from "../../core/client.ts";
import { lifetimeOf } from "../../core/cost.ts";
import type { Conversation, Ledger } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import { grouped } from "../../lib/format.ts";
import { memoized } from "../../lib/memoize.ts";
import type { CacheTtlConfig } from "./config.ts";
import { acceptsHourCache, LifetimeSettings, nameProvenModel } from "./decide.ts";
import { HourAdvisor } from "./hour.ts";
import { estimateLifetimeSaving } from "./realised-saving.ts";
import { decideLifetimes, wouldCompactWhenIdle } from "./replay.ts";
import { type ChosenLifetimes, LIFETIME_WORDS, listChosen, THREAD_KINDS } from "./threads.ts";

type CacheInput = AdvisorInput<CacheTtlConfig>;

export async function loadCacheTtlAdvisor(clients: Client[]): Promise<Advisor<CacheTtlConfig>> {
  const able = await loadCapabilities(clients, "cache");
  const open = memoized((id: string) => {
    const cache = able.find((client) => client.id === id)?.cache;
    return memoized((env: CacheInput["env"]) => cache && new LifetimeSettings(cache, env));
  });
  const openSettings = ({ client, env }: CacheInput): LifetimeSettings | undefined => open(client.id)(env);
  const switched = await loadCapabilities(clients, "hourCache");
  const openSwitches = memoized(
    (env: CacheInput["env"]) => new Map(switched.map(({ id, hourCache }) => [id, new HourAdvisor(hourCache, env)])),
  );
  const openHour = ({ client, env }: CacheInput): HourAdvisor | undefined => openSwitches(env).get(client.id);

  return {
    stage: "lifetime",
    decide: (input, proposal) =>
      openHour(input)?.decide(input, proposal !== undefined) ??
      decideLifetimes(input, openSettings(input), proposal !== undefined),
    propose(history, input) {
      const settings = openSettings(input);
      if (!settings) return openHour(input)?.propose(history, input) ?? [];
      const proven = listProvenModels(history, input.config, settings);
      return proposeLifetimes(history, proven, input, settings).map((proposal) =>
        warnOfIdleCompaction(proposal, history, input, settings),
      );
    },
    estimateSaving(observed, input) {
      const settings = openSettings(input);
      return settings
        ? estimateLifetimeSaving(observed, input, settings)
        : openHour(input)?.estimateSaving(observed, input);
    },
  };
}

/** Proposes each lifetime that some thread does not have today: for one kind of thread, and for both kinds together. */
function proposeLifetimes(
  history: Ledger,
  proven: string[],
  input: CacheInput,
  settings: LifetimeSettings,
): Proposal<CacheTtlConfig>[] {
  const findRules = decideLifetimes(input, settings, false);
  const present = new Set(
    history.flatMap((conversation) =>
      conversation.threads.flatMap((thread) => {
        const logged = thread.steps.findLast(lifetimeOf);
        return logged ? `${thread.actor} ${findRules(thread, conversation)?.lifetime ?? lifetimeOf(logged)}` : [];
      }),
    ),
  );
  const [main = [], workers = []] = THREAD_KINDS.map(({ actor, key }) =>
    (["1h", "5m"] as const)
      .filter((lifetime) => present.has(`${actor} ${lifetime === "1h" ? "5m" : "1h"}`))
      .map((lifetime): ChosenLifetimes => ({ [key]: lifetime })),
  );
  const both = main.flatMap((one) => workers.map((other) => ({ ...one, ...other })));
  return [...main, ...workers, ...both].map((values) =>
    describeLifetimes(values, values.cache_ttl === "1h" ? proven : [], input.config, settings),
  );
}

/**
 * Adds a warning to a proposal whose lifetime switches the client's idle compaction on. Its risk becomes `context` if a
 * past conversation would have been compacted.
 */
function warnOfIdleCompaction(
  proposal: Proposal<CacheTtlConfig>,
  history: Ledger,
  input: CacheInput,
  settings: LifetimeSettings,
): Proposal<CacheTtlConfig> {
  const idle = settings.findIdleCompaction(input.version, undefined);
  if (!idle || idle.lifetime !== proposal.values.cache_ttl) return proposal;
  const warning =
    `With it, ${input.client.name} also compacts a conversation of over ${grouped(idle.tokens)} tokens that has ` +
    `been idle for ${idle.afterMilliseconds / 60_000} minutes, and a summary loses detail.`;
  const caveat = proposal.caveat ? `${proposal.caveat} ${warning}` : warning;
  return { ...proposal, caveat, risk: wouldCompactWhenIdle(history, idle) ? "context" : undefined };
}

/**
 * Describes a proposal. Whether the provider accepts a 1-hour cache is a need of the installer, which the plan checks.
 */
function describeLifetimes(
  lifetimes: ChosenLifetimes,
  proven: string[],
  config: CacheTtlConfig,
  settings: LifetimeSettings,
): Proposal<CacheTtlConfig> {
  const chosen = listChosen(lifetimes);
  const inTheWay = chosen.flatMap(({ actor, key }) => {
    const choice = settings.findStandingChoice(config, actor, undefined);
    return choice && !(choice.id && choice.lifetime === config[key]) ? choice : [];
  });
  const providers = [...(config.cache_hour_providers ?? []), ...proven];
  const values = proven.length > 0 ? { ...lifetimes, cache_hour_providers: providers } : lifetimes;
  const firm = inTheWay.find(({ id }) => !id);
  const first = firm ?? inTheWay[0];
  const parts = chosen.map(({ owner, lifetime }) => `${owner} cache for ${LIFETIME_WORDS[lifetime]}`);
  return {
    values,
    change: `Keep ${parts.join(", and ")}`,
    caveat:
      proven.length > 0
        ? `Your logs show the hour on ${proven.join(", ")}. Other models there do not get it.`
        : undefined,
    obstacle: first && `${first.source} decides the lifetime`,
    isReplaceable: !firm,
  };
}

/**
 * Lists the models for which a project's current provider has billed 1-hour cache writes. A log names only the kind of
 * route, so a conversation counts only if that matches the current provider's.
 */
function listProvenModels(history: Ledger, config: CacheTtlConfig, settings: LifetimeSettings): string[] {
  const proven = history.flatMap((conversation) => {
    const { cwd, setup } = conversation;
    const provider = settings.findProvider(cwd);
    if (provider.route !== setup.provider) return [];
    return listHourModels(conversation)
      .filter((model) => !acceptsHourCache(config, provider, model))
      .map((model) => nameProvenModel(provider, model));
  });
  return [...new Set(proven)].sort();
}

function listHourModels({ threads }: Conversation): string[] {
  return [
    ...new Set(
      threads.flatMap(({ steps }) => steps.filter(({ tokens }) => tokens.cacheWrite1h > 0).map(({ model }) => model)),
    ),
  ];
}

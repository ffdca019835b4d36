import { AVOIDED_SHARES, countPauses, lifetimeOf, replayCache } from "../../core/cache-replay.ts";
import type { Actor, CacheSettings, LifetimeChoice } from "../../core/cache-settings.ts";
import { type Client, loadCapabilities } from "../../core/client.ts";
import type { Lifetime } from "../../core/conversation-state.ts";
import { priceSavings, reviseRequest } from "../../core/cost.ts";
import { type Aside, type Conversation, changeThreads, type Ledger } from "../../core/ledger.ts";
import type { ClientSetup } from "../../core/logs.ts";
import type { Advisor, Proposal, Situation } from "../../ledger/advisor.ts";
import { memoized } from "../../ledger/spend.ts";
import { sum } from "../../lib/statistics.ts";
import type { CacheTtlConfig } from "./config.ts";
import { LIFETIME_WORDS, listChosen, THREAD_KINDS } from "./threads.ts";

type CacheSituation = Situation<CacheTtlConfig>;
type FindChoice = (actor: Actor, cwd: string | undefined) => LifetimeChoice | undefined;

const KEYS = { parent: "cache_ttl", worker: "subagent_cache_ttl" } as const;

export async function loadCacheTtlAdvisor(clients: Client[]): Promise<Advisor<CacheTtlConfig>> {
  const able = await loadCapabilities(clients, "cache");
  // A search simulates many times, and each project's settings are read once.
  const open = memoized((id: string) => {
    const cache = able.find((client) => client.id === id)?.cache;
    return memoized((env: CacheSituation["env"]) => cache && { cache, findChoice: rememberChoices(cache, env) });
  });
  const openSettings = ({ client, env }: CacheSituation): ReturnType<ReturnType<typeof open>> => open(client.id)(env);

  return {
    stage: "lifetime",
    modernise(ledger, situation) {
      const settings = openSettings(situation);
      if (!settings) return ledger;
      const usual = findLatestBilling(ledger);
      return replayLifetimes(ledger, 1, (actor, conversation) => {
        const choice = settings.findChoice(actor, conversation.cwd);
        if (choice) return choice.lifetime;
        return situation.config[KEYS[actor]] ?? settings.cache.findDefault(actor, findBilling(conversation) ?? usual);
      });
    },
    propose(history, situation) {
      const settings = openSettings(situation);
      return settings ? proposeLifetimes(history, situation.config, settings.findChoice) : [];
    },
    simulate(ledger, situation, outlook) {
      const settings = openSettings(situation);
      if (!settings) return ledger;
      const findLifetime = (actor: Actor, { cwd }: Conversation): Lifetime | undefined =>
        settings.findChoice(actor, cwd)?.place === "project" ? undefined : situation.config[KEYS[actor]];
      return chargeHelpers(replayLifetimes(ledger, AVOIDED_SHARES[outlook], findLifetime), findLifetime);
    },
    realise({ before, after }, situation) {
      const settings = openSettings(situation);
      if (!settings || after.length === 0) return undefined;
      const usual = findLatestBilling(before);
      const without = replayLifetimes(after, 1, (actor, { cwd, setup }) => {
        const isOurs = situation.config[KEYS[actor]] && settings.findChoice(actor, cwd)?.place !== "project";
        return isOurs ? settings.cache.findDefault(actor, setup.billing ?? usual) : undefined;
      });
      const { found, all } = countPauses(after, (pause) => pause > 300_000 && pause <= 3_600_000);
      const evidence = `${found} of ${all} requests after a pause of 5 to 60 minutes found the cache`;
      return { usd: sum(priceSavings(without, after)), evidence, without };
    },
  };
}

/** Each lifetime that some thread does not have yet: for one kind of thread, and for both kinds together. */
function proposeLifetimes(history: Ledger, config: CacheTtlConfig, findChoice: FindChoice): Proposal<CacheTtlConfig>[] {
  const threads = history.flatMap((conversation) => conversation.threads);
  const [main = [], workers = []] = THREAD_KINDS.map(({ actor, key }) =>
    (["1h", "5m"] as const)
      .filter((lifetime) =>
        threads.some(
          (one) => one.actor === actor && one.steps.some((step) => (lifetimeOf(step) ?? lifetime) !== lifetime),
        ),
      )
      .map((lifetime): Partial<CacheTtlConfig> => ({ [key]: lifetime })),
  );
  const both = main.flatMap((one) => workers.map((other) => ({ ...one, ...other })));
  return [...main, ...workers, ...both].map((values) => {
    const chosen = listChosen(values);
    const inTheWay = chosen.flatMap(({ actor, key }) => {
      const choice = findChoice(actor, undefined);
      const isOurs = choice?.place === "user_setting" && choice.lifetime === config[key];
      return choice && !isOurs ? choice : [];
    });
    const firm = inTheWay.find(({ place }) => place !== "user_setting");
    const first = firm ?? inTheWay[0];
    // With a holdout the mod sets the lifetime, and it gives way to any choice.
    const isReplaceable = !firm && !config.holdout_percent;
    const parts = chosen.map(({ owner, lifetime }) => `${owner} cache for ${LIFETIME_WORDS[lifetime]}`);
    return {
      values,
      change: `Keep ${parts.join(", and ")}`,
      obstacle: first && `${first.source} decides the lifetime`,
      isReplaceable,
    };
  });
}

function replayLifetimes(
  ledger: Ledger,
  avoidedShare: number,
  findLifetime: (actor: Actor, conversation: Conversation) => Lifetime | undefined,
): Ledger {
  return changeThreads(ledger, (thread, conversation) => {
    const lifetime = findLifetime(thread.actor, conversation);
    return lifetime ? replayCache(thread, { lifetime, avoidedShare }, conversation.prices) : thread;
  });
}

/** Compactions and other side requests take the subagents' lifetime, so an hour makes their writes dearer too. */
function chargeHelpers(
  ledger: Ledger,
  findLifetime: (actor: Actor, conversation: Conversation) => Lifetime | undefined,
): Ledger {
  const writesBriefly = ({ tokens, purpose }: Aside): boolean =>
    purpose !== "ping" && tokens.cacheWrite > tokens.cacheWrite1h;
  return changeThreads(ledger, (thread, conversation) => {
    if (!thread.asides.some(writesBriefly) || findLifetime("worker", conversation) !== "1h") return thread;
    const asides = thread.asides.map((aside) => {
      const tokens = { ...aside.tokens, cacheWrite1h: aside.tokens.cacheWrite };
      return writesBriefly(aside) ? reviseRequest(aside, { tokens }, conversation.prices) : aside;
    });
    return { ...thread, asides };
  });
}

/** Older logs do not say how the user pays. With nothing set, only a subscription's main thread writes for an hour. */
function findBilling({ setup, threads }: Conversation): ClientSetup["billing"] {
  if (setup.billing) return setup.billing;
  const isLong = threads.some(
    ({ actor, steps }) => actor === "parent" && steps.some((step) => lifetimeOf(step) === "1h"),
  );
  return isLong ? "subscription" : undefined;
}

function findLatestBilling(ledger: Ledger): ClientSetup["billing"] {
  const findEnd = ({ threads }: Conversation): number =>
    threads.find(({ actor }) => actor === "parent")?.steps.at(-1)?.time || 0;
  const latest = ledger.toSorted((a, b) => findEnd(b) - findEnd(a))[0];
  return latest && findBilling(latest);
}

function rememberChoices(cache: CacheSettings, env: CacheSituation["env"]): FindChoice {
  const findAt = memoized((cwd: string | undefined) => memoized((actor: Actor) => cache.findChoice(actor, cwd, env)));
  return (actor, cwd) => findAt(cwd)(actor);
}

/** The lever on a client that has one switch for the hour, as a setting or a variable. */
import { type Check, ok, type SettingCheckContext, warning } from "../../core/check.ts";
import { type Client, nameClientKey } from "../../core/client.ts";
import type { Lifetime } from "../../core/conversation-state.ts";
import { lifetimeOf, priceSavings, reviseTokens } from "../../core/cost.ts";
import { type Aside, type Conversation, changeThreads, type Ledger, type Thread } from "../../core/ledger.ts";
import type { LeverTrial, TrialContext } from "../../core/lever-trial.ts";
import type { AdvisorInput, Observed, Proposal, Realised } from "../../ledger/advisor.ts";
import { fitAssumptions } from "../../ledger/replay/assumptions.ts";
import { countPauses, isBetweenLifetimes } from "../../ledger/replay/cache.ts";
import type { Policy } from "../../ledger/replay/policy.ts";
import { rewriteLedger } from "../../ledger/replay/rewrite.ts";
import { sum } from "../../lib/statistics.ts";
import { printable } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import type { HourCache, LifetimeChoice } from "./capability.ts";
import type { CacheTtlConfig } from "./config.ts";
import { explainMissingHour } from "./decide.ts";

/** The most cache markers that Anthropic's API takes in one request. */
const MOST_MARKERS = 4;

export function readTargets(config: CacheTtlConfig, client: Client): string[] {
  return config[nameClientKey("hour_cache", client)] ?? [];
}

/** Says why the provider of a client that starts in `cwd` may refuse the hour. A switch reaches all of its models. */
export function findRefusal(
  cache: HourCache,
  config: CacheTtlConfig,
  cwd: string | undefined,
  env: Env,
): string | undefined {
  return cache.findProvider && explainMissingHour(config, "worker", cache.findProvider(cwd, env));
}

/** One user's switches. Each is read once, since a search simulates many times. */
export class HourAdvisor {
  private readonly targets = new Map<string, string | undefined>();
  private readonly choices = new Map<string, LifetimeChoice | undefined>();

  constructor(
    private readonly cache: HourCache,
    private readonly env: Env,
  ) {}

  /** A choice that rules the hour out everywhere blocks a proposal, whose worth is shown without it. */
  decide({ client, config }: AdvisorInput<CacheTtlConfig>, isProposed: boolean): Policy {
    const proposed = isProposed ? readTargets(config, client) : [];
    return (thread, conversation) => {
      const target = this.findTarget(thread, conversation);
      if (!target) return undefined;
      const choice = this.findChoice(target, conversation.cwd);
      const isOurs = proposed.includes(target) && choice?.source === this.findChoice(target, undefined)?.source;
      const lifetime: Lifetime = (isOurs ? "1h" : choice?.lifetime) ?? "5m";
      return { lifetime, asideLifetime: lifetime };
    };
  }

  /** Proposes the 1-hour cache for all targets that lack it and, if there are several, for each alone. */
  propose(history: Ledger, { client, config, summaries }: AdvisorInput<CacheTtlConfig>): Proposal<CacheTtlConfig>[] {
    // The switch is the user's, so it also reaches a project that has a gateway of its own.
    const folders = new Set((summaries ?? history).map(({ cwd }) => cwd));
    const refusal = folders
      .values()
      .map((cwd) => findRefusal(this.cache, config, cwd, this.env))
      .find(Boolean);
    const chosen = readTargets(config, client);
    const used = history.flatMap((one) => one.threads.flatMap((thread) => this.findTarget(thread, one) ?? []));
    const open = [...new Set([...chosen, ...used])]
      .filter((one) => this.findChoice(one, undefined)?.lifetime !== "1h")
      .sort();
    return [...open.map((one) => [one]), ...(open.length > 1 ? [open] : [])].map((added) => {
      const targets = [...new Set([...chosen, ...added])];
      const inTheWay = added.flatMap((one) => this.findChoice(one, undefined) ?? []);
      const firm = inTheWay.find(({ id }) => !id);
      const first = firm ?? inTheWay[0];
      const values: Partial<CacheTtlConfig> = {};
      values[nameClientKey("hour_cache", client)] = targets;
      return {
        values,
        change: `Keep the cache for an hour on ${printable(targets.join(", "))}`,
        caveat: this.cache.hidesLifetime
          ? `${client.name} logs these writes as five-minute ones, so both its own cost figure and report will be too low.`
          : undefined,
        manualStep: this.cache.manualStep,
        obstacle: refusal ?? (first && `${first.source} decides the lifetime`),
        isReplaceable: !firm && !refusal,
        isAddition: targets.length > chosen.length,
      };
    });
  }

  /** The former lifetime is assumed never to lose its cache early, so that the saving is not overstated. */
  estimateSaving({ after, isLost }: Observed, { client, config }: AdvisorInput<CacheTtlConfig>): Realised | undefined {
    const chosen = readTargets(config, client);
    const changed = new Set<Thread>();
    const billed = changeThreads(after, (thread, conversation) => {
      const target = this.findTarget(thread, conversation);
      if (!target || !chosen.includes(target)) return thread;
      const isSet = !isLost && this.findChoice(target, conversation.cwd)?.lifetime === "1h";
      const own = this.cache.hidesLifetime && isSet ? billForHour(thread, conversation) : thread;
      if (own.steps.some((step) => lifetimeOf(step) === "1h")) changed.add(own);
      return own;
    });
    if (changed.size === 0) return undefined;
    const former: Policy = (thread) => (changed.has(thread) ? { lifetime: "5m", asideLifetime: "5m" } : undefined);
    const without = rewriteLedger(billed, former, { ...fitAssumptions(billed, "expected"), lostShare: 0 });
    const { found, all } = countPauses(billed, (pause, _, thread) => changed.has(thread) && isBetweenLifetimes(pause));
    const evidence = `${found} of ${all} requests after a pause of 5 to 60 minutes found the cache`;
    return { usd: sum(priceSavings(without, billed)), evidence, without };
  }

  /** Finds a thread's target from the model of its latest request that wrote to the cache. */
  private findTarget({ steps }: Thread, conversation: Conversation): string | undefined {
    const model = steps.findLast(lifetimeOf)?.model;
    if (!model) return undefined;
    return this.targets.getOrInsertComputed(`${conversation.setup.provider} ${model} ${conversation.cwd}`, () =>
      this.cache.nameTarget(model, conversation, this.env),
    );
  }

  private findChoice(target: string, cwd: string | undefined): LifetimeChoice | undefined {
    return this.choices.getOrInsertComputed(`${target} ${cwd}`, () => this.cache.findChoice(target, cwd, this.env));
  }
}

function billForHour(thread: Thread, { prices }: Conversation): Thread {
  const bill = <Request extends Aside>(request: Request): Request =>
    reviseTokens(request, { ...request.tokens, cacheWrite1h: request.tokens.cacheWrite }, prices);
  return { ...thread, steps: thread.steps.map(bill), asides: thread.asides.map(bill) };
}

/** Every marker must ask for the hour, and there must be no more of them than the provider takes. */
export function planHourTrial({ client, env }: TrialContext<CacheTtlConfig>, cache: HourCache): LeverTrial | undefined {
  if (!cache.nameTrialTarget) return undefined;
  const standIns = { [nameClientKey("hour_cache", client)]: [cache.nameTrialTarget(env)] };
  return {
    // A request has all of its markers only once the conversation has a second round.
    needs: { standIns, answers: [[client.driver.readCall("README.md")]] },
    judge(_before, { main }) {
      const markers = JSON.stringify(main.at(-1)?.body).match(/"cache_control":\{[^}]*\}/g) ?? [];
      const forHour = markers.filter((marker) => marker.includes('"ttl":"1h"')).length;
      return {
        works: forHour > 0 && forHour === markers.length && forHour <= MOST_MARKERS,
        evidence: `${forHour} of a request's ${markers.length} cache markers asked for an hour`,
      };
    },
  };
}

export async function checkHour({ project, client, cwd, env }: SettingCheckContext<CacheTtlConfig>): Promise<Check[]> {
  const cache = await client.load.hourCache?.();
  return readTargets(project.config, client).flatMap((target) => {
    const choice = cache?.findChoice(target, cwd, env);
    const refusal = cache && choice?.lifetime === "1h" && findRefusal(cache, project.config, cwd, env);
    if (refusal)
      return warning("cache_ttl", refusal, "if it does not, run: token-optimizer optimize --undo --only cache_ttl");
    if (choice?.lifetime === "1h") return ok("cache_ttl", `an hour on ${target}`);
    return choice && !choice.id
      ? warning("cache_ttl", `${choice.source} decides the lifetime on ${target}`, "none, if you meant it")
      : [];
  });
}

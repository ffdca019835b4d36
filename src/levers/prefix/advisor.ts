/** Proposes to take out of the prefix what this user's history never used. */
import { isAtLeast } from "../../clients/shared/conventions.ts";
import { CLIENTS } from "../../clients/table.ts";
import { loadCapabilities, nameClientKey } from "../../core/client.ts";
import { findUnmetNeed } from "../../core/desired.ts";
import type { Ledger } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import type { Scenario } from "../../ledger/capabilities.ts";
import { type Summary, sumConversation } from "../../ledger/totals.ts";
import { memoized } from "../../lib/memoize.ts";
import { plural, printable } from "../../lib/text.ts";
import type { Env } from "../../lib/values.ts";
import type { CutKind, PrefixControls, PrefixCut } from "./capability.ts";
import type { PrefixConfig } from "./config.ts";
import {
  DEFERRED_KINDS,
  describeOwnSkill,
  listBloatCuts,
  listChosenCuts,
  listIds,
  listListingCuts,
  MOD_KINDS,
  type PrefixClient,
  readChosenIds,
  stopsOurWorker,
} from "./cuts.ts";
import { addSections, listPrefixFindings } from "./findings.ts";
import { estimateCutSaving } from "./realised-saving.ts";
import { applyCuts } from "./simulate.ts";
import { countLoads, isEnoughHistory, isUsed, type Loads, measureSpan, tallyUsage } from "./usage.ts";

/** A caveat names at most this many cuts of each kind. The config lists them all. */
const NAMED_CUTS = 12;
const NAME_ONLY_NOUNS: Partial<Record<CutKind, string>> = {
  name_only_skills: "skill",
  name_only_plugin_skills: "plugin skill",
  name_only_agents: "agent",
};

type PrefixInput = AdvisorInput<PrefixConfig> & { client: PrefixClient; summaries: Summary[] };

export async function loadPrefixAdvisor(): Promise<Advisor<PrefixConfig>> {
  const able = await loadCapabilities(CLIENTS, "prefix");
  const mods = await loadCapabilities(able, "mod");
  const findClients = memoized((env: Env) =>
    able.map((client) => ({ ...client, prefix: readOnce(client.prefix, env) })),
  );
  const findModObstacles = memoized((env: Env) =>
    memoized((client: string) => mods.find(({ id }) => id === client)?.mod.findObstacle(env)),
  );
  const findClient = ({ client, env }: AdvisorInput<PrefixConfig>): PrefixClient | undefined =>
    findClients(env).find(({ id }) => id === client.id);
  const listChosen = (input: AdvisorInput<PrefixConfig>): PrefixCut[] => {
    const client = findClient(input);
    return client ? listChosenCuts(input.config, client, input.env) : [];
  };
  const simulate = (ledger: Ledger, input: AdvisorInput<PrefixConfig>, scenario: Scenario): Ledger => {
    const cuts = listChosen(input);
    if (cuts.length === 0) return ledger;
    const loads = countLoads(findSummaries([], input), input.version);
    return applyCuts(ledger, cuts, { scenario, missedShare: estimateMissedShare(loads, scenario) });
  };
  return {
    stage: "content",
    simulateBaseline: (ledger, input) => simulate(ledger, input, "expected"),
    propose(history, input) {
      const client = findClient(input);
      const modObstacle = client && findModObstacles(input.env)(client.id);
      return client ? proposeCuts({ ...input, client, summaries: findSummaries(history, input) }, modObstacle) : [];
    },
    simulate,
    listFindings(sample, input) {
      const client = findClient(input);
      return client ? listPrefixFindings(sample, findSummaries(sample, input), client, input.env) : [];
    },
    detailFinding: addSections,
    estimateSaving: (observed, input) => estimateCutSaving(observed, listChosen(input)),
  };
}

/** Caches the reading of the user's settings, since a plan asks for them many times. */
function readOnce(prefix: PrefixControls, env: Env): PrefixControls {
  const { listings } = prefix;
  const listOwnSkills = memoized((folders: string) => prefix.listOwnSkills?.(JSON.parse(folders), env) ?? []);
  return {
    ...prefix,
    // This is a getter, since finding the version can start the client, and only a plan for that client needs it.
    get version() {
      return prefix.findVersion?.(env) ?? prefix.version;
    },
    listCuts: memoized(prefix.listCuts),
    listBloat: prefix.listBloat && memoized(prefix.listBloat),
    listOwnSkills: (folders) => listOwnSkills(JSON.stringify(folders.toSorted())),
    listings: listings && { ...listings, findObstacle: memoized(listings.findObstacle) },
  };
}

/** Where the input has no summaries, the ledger is the whole history. */
function findSummaries(ledger: Ledger, { summaries }: AdvisorInput<PrefixConfig>): Summary[] {
  return summaries ?? ledger.map((conversation) => ({ ...conversation, totals: sumConversation(conversation) }));
}

/**
 * Estimates the share of loads after which the cache is missed. A few loads prove little, so the low case adds one miss
 * and the high case one hit. With no loads, the low case therefore charges every load a miss.
 */
function estimateMissedShare(loads: Loads | undefined, scenario: Scenario): number {
  const { count = 0, missed = 0 } = loads ?? {};
  if (scenario === "expected") return count && missed / count;
  return (missed + Number(scenario === "low")) / (count + 1);
}

/**
 * Deferring tools loses nothing, so it is proposed alone. Then come the cuts that do lose something, and last those
 * that also undo a setting of the user's.
 */
function proposeCuts(input: PrefixInput, modObstacle?: string): Proposal<PrefixConfig>[] {
  const { client, env } = input;
  const { unused, unproven } = findUnused(input);
  const deferred = unused.filter(({ kind }) => kind === "deferred_tools");
  const bloat = listBloatCuts(client, env);
  const findObstacle = (undone: PrefixCut[]): string | undefined =>
    modObstacle ?? client.prefix.deferral?.findObstacle(env, listIds(undone, "undone_bloat"));
  const listPossible = (undone: PrefixCut[]): PrefixCut[] => {
    const blocked = modObstacle ? MOD_KINDS : findObstacle(undone) ? DEFERRED_KINDS : [];
    return [...undone, ...unused.filter(({ kind }) => !blocked.includes(kind))];
  };
  const describe = (cuts: PrefixCut[]): Proposal<PrefixConfig> => describeCuts(cuts, unproven, input);
  const possible = listPossible([]);
  return [
    ...(deferred.length > 0 ? [{ ...describe(deferred), obstacle: findObstacle([]) }] : []),
    ...(possible.some(({ kind }) => kind !== "deferred_tools") ? [describe(possible)] : []),
    ...(bloat.length > 0 ? [{ ...describe(listPossible(bloat)), needsConsent: true }] : []),
  ];
}

/** Finds the unused cuts. `unproven` are those that were listed in too few conversations to tell. */
function findUnused({ client, config, env, summaries }: PrefixInput): {
  unused: PrefixCut[];
  unproven: PrefixCut[];
} {
  const hasEnough = (keep: (summary: Summary) => unknown): boolean =>
    isEnoughHistory(measureSpan(summaries.filter(keep)));
  if (!hasEnough(() => true)) return { unused: [], unproven: [] };
  const { used, listings, byName, folders } = tallyUsage(summaries);
  const chosen = readChosenIds(config, client);
  const wasOffered = ({ texts }: PrefixCut): boolean =>
    texts.some(({ part, name }) => isEnoughHistory(byName.get(part)?.get(name)));
  const isCurrent = hasEnough(({ setup }) => isAtLeast(setup.version, client.prefix.version));
  const hasEnoughInteractive = hasEnough(({ setup }) => setup.interactive);

  const builtin = client.prefix.listCuts(env);
  const idle = listings.filter(
    (one) => isEnoughHistory(one) && !used.has(one.name) && !builtin.some(({ id }) => id === one.name),
  );
  const ownNames = (idle.some(({ part }) => part === "skill") && client.prefix.listOwnSkills?.(folders, env)) || [];
  const isOwn = ({ part, name }: (typeof idle)[number]): boolean =>
    part === "skill" && (ownNames.includes(name) || chosen.name_only_skills.includes(name));
  const own = idle.filter(isOwn).map(({ name }) => describeOwnSkill(name));
  const listed = listListingCuts(
    idle.filter((one) => !isOwn(one)),
    client,
    env,
  );
  const unused = [...builtin, ...own, ...listed].filter(
    (cut) =>
      !cut.isSettled &&
      !chosen[cut.kind].includes(cut.id) &&
      !stopsOurWorker(cut, config) &&
      (hasEnoughInteractive || !cut.isInteractiveOnly) &&
      !isUsed(cut, used) &&
      !findUnmetNeed(cut.needs),
  );
  return { unused, unproven: isCurrent ? [] : unused.filter((cut) => !wasOffered(cut)) };
}

function describeCuts(cuts: PrefixCut[], unproven: PrefixCut[], input: PrefixInput): Proposal<PrefixConfig> {
  const { client, config } = input;
  const chosen = readChosenIds(config, client);
  const kinds = [...new Set(cuts.map(({ kind }) => kind))];
  const words = kinds.map((kind) => wordCuts(kind, listIds(cuts, kind)));
  const change = new Intl.ListFormat("en-US").format(words.map(({ change }) => change));
  const doubtful = cuts.filter((cut) => unproven.includes(cut)).map(({ id }) => id);
  const values: Partial<PrefixConfig> = {};
  for (const kind of kinds) values[nameClientKey(kind, client)] = [...chosen[kind], ...listIds(cuts, kind)];
  return {
    values,
    change: change.charAt(0).toUpperCase() + change.slice(1),
    risk: kinds.every((kind) => kind === "deferred_tools") ? "none" : "context",
    caveat: words.map(({ caveat }) => caveat).join(" "),
    assumption: [
      `Where a log does not itemise the prefix, sizes are those measured on ${client.name} ${client.prefix.version}.`,
      ...(kinds.includes("deferred_tools") ? [wordLoads(countLoads(input.summaries, input.version))] : []),
      ...(doubtful.length > 0
        ? [`Your logs are from older versions, which may not have had these to use: ${doubtful.join(", ")}.`]
        : []),
    ].join(" "),
    manualStep: client.prefix.wordCommand?.(cuts),
  };
}

function wordLoads(loads: Loads | undefined): string {
  if (!loads) return "Your logs show no load of a deferred tool, so only the low case has one miss the cache.";
  const { count, missed, oldest, newest } = loads;
  const versions = oldest === newest ? newest : `${oldest} to ${newest}`;
  return `Loading a deferred tool misses the cache as often as in your logs of ${versions}: ${missed} of ${plural(count, "time")}.`;
}

function wordCuts(kind: CutKind, ids: string[]): { change: string; caveat: string } {
  const more = ids.length > NAMED_CUTS + 1 ? ` and ${ids.length - NAMED_CUTS} more` : "";
  const names = printable((more ? ids.slice(0, NAMED_CUTS) : ids).join(", ")) + more;
  if (kind === "deferred_tools") {
    return {
      change: `defer ${plural(ids.length, "unused tool")}`,
      caveat: `The model loads these when it needs one, with one more request: ${names}.`,
    };
  }
  if (kind === "deferred_servers") {
    return {
      change: `defer ${plural(ids.length, "unused MCP server")}`,
      caveat: `The model gets these servers' tools and instructions when it asks, but is less likely to pick one by itself: ${names}.`,
    };
  }
  const noun = NAME_ONLY_NOUNS[kind];
  if (noun) {
    return {
      change: `list ${plural(ids.length, `unused ${noun}`)} by name only`,
      caveat: `You can still ask for these ${noun}s, but the model is less likely to pick one by itself: ${names}.`,
    };
  }
  if (kind === "undone_bloat") {
    return {
      change: `switch ${names.replaceAll("_", " ")} back on`,
      caveat: "This replaces a setting of your own. Keep yours if your provider or gateway needs it.",
    };
  }
  return {
    change: `switch off ${plural(ids.length, "unused feature")}`,
    caveat: `The model can no longer use: ${names.replaceAll("_", " ")}.`,
  };
}

/** The window's part in the plan: where each thread compacts today, where it would, and what that is worth. */

import { CARRY_OVER_TOKENS } from "../../carry-over/compose.ts";
import { CLIENTS } from "../../clients/table.ts";
import { loadCapabilities } from "../../core/client.ts";
import type { PointOverride } from "../../core/compaction.ts";
import type { Conversation, Ledger, Thread } from "../../core/ledger.ts";
import type { Advisor, AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import { describeOverhead } from "../../ledger/replay/overhead.ts";
import { type Policy, type Rules, SLACK } from "../../ledger/replay/policy.ts";
import { Replayer } from "../../ledger/replay/replayer.ts";
import { grouped } from "../../lib/format.ts";
import { printable } from "../../lib/text.ts";
import type { WindowConfig } from "./config.ts";
import { findPoints, type Points, type WindowInput } from "./points.ts";
import { estimateWindowSaving } from "./realised-saving.ts";
import { findSummaryRules } from "./summary.ts";
import {
  hasWindowSetting,
  isSetByMod,
  listObstacles,
  nameModelsKey,
  nameWindowKey,
  readWindow,
  readWindowedModels,
} from "./window.ts";

export async function loadWindowAdvisor(): Promise<Advisor<WindowConfig>> {
  const able = await loadCapabilities(CLIENTS, "compaction");
  const mods = await loadCapabilities(able, "mod");
  const findCase = (input: AdvisorInput<WindowConfig>): WindowInput | undefined => {
    const common = able.find(({ id }) => id === input.client.id)?.compaction;
    const compaction = common?.adapt ? { ...common, ...common.adapt(input.env) } : common;
    const mod = mods.find(({ id }) => id === input.client.id)?.mod;
    return compaction && { ...input, compaction, isByMod: isSetByMod(input.config, compaction, mod, input.env) };
  };
  return {
    stage: "compaction",
    decide(input, proposal) {
      const found = findCase(input);
      if (!found) return () => undefined;
      const window = readWindow(input.config, input.client);
      return proposal && window
        ? decideWindow(found, window, proposal.obstacle ? listBlockingChoices(found, window) : [])
        : decidePresent(found);
    },
    propose(history, input) {
      const found = findCase(input);
      return found ? propose(history, found) : [];
    },
    estimateSaving(observed, input) {
      const [found, window] = [findCase(input), readWindow(input.config, input.client)];
      return found && window ? estimateWindowSaving(observed, found, window) : undefined;
    },
  };
}

/**
 * Makes the present policy: our window where the mod sets one, or else the client's point, which includes any setting.
 */
function decidePresent(input: WindowInput): Policy {
  const { config, client, compaction, isByMod } = input;
  const window = readWindow(config, client);
  const ours = ((isByMod && window) || Infinity) - compaction.reserve;
  return (thread, conversation) => {
    const points = findPoints(thread, conversation, input);
    if (!points) return undefined;
    const point = ours < points.present && points.listObstacles(ours).length === 0 ? ours : points.present;
    return writeRules(input, thread, conversation, allowSlack(point, points), point, window !== undefined);
  };
}

/**
 * Makes the policy for a window. `lifted` are the choices to ignore, for a proposal that names them as its obstacle.
 */
function decideWindow(input: WindowInput, window: number, lifted: PointOverride[]): Policy {
  const wanted = window - input.compaction.reserve;
  return (thread, conversation) => {
    const points = findPoints(thread, conversation, input);
    if (!points) return undefined;
    const { present, override } = points;
    const isTheirsAlready = override?.isUserWindow && override.point === wanted;
    const point = points.isCovered && takesWindow(points, input, wanted, lifted) ? wanted : allowSlack(present, points);
    return writeRules(input, thread, conversation, point, present, !isTheirsAlready);
  };
}

function takesWindow(points: Points, { isByMod }: WindowInput, wanted: number, lifted: PointOverride[]): boolean {
  const isInTheWay = (one: PointOverride): boolean =>
    (isByMod || !one.isUserWindow) && !lifted.some(({ source }) => source === one.source);
  return wanted < points.present && !points.listObstacles(wanted).some(isInTheWay);
}

/**
 * Raises a point to a thread's largest prompt if that is only a little over, as the client's own count is an estimate.
 */
function allowSlack(point: number, { largestPrompt }: Points): number {
  return largestPrompt <= point * (1 + SLACK) ? Math.max(point, largestPrompt) : point;
}

function writeRules(
  { client, compaction }: WindowInput,
  thread: Thread,
  { setup }: Conversation,
  point: number,
  clientPoint: number,
  carries: boolean,
): Rules {
  const carryOver = carries && client.load.recall && thread.actor === "parent" ? CARRY_OVER_TOKENS : undefined;
  // A log that ends with totals holds every request, if only as a remainder.
  return { point, clientPoint, carryOver, omitsSummaries: !setup.hasTotals, ...findSummaryRules(compaction, thread) };
}

/**
 * Lists the user's choices that take precedence over a window. Their own window setting is not one if the config asks
 * for a window.
 */
function listBlockingChoices(
  { config, compaction, env, isByMod }: WindowInput,
  window: number,
  isWished = false,
): PointOverride[] {
  const point = window - compaction.reserve;
  return listObstacles(config, compaction.listOverrides(undefined, env), { point, isByMod }).filter(
    (one) => !(isWished && one.isUserWindow && (!isByMod || one.point === point)),
  );
}

/**
 * Lists the sets of models to try a window on, where each model has its own. A model joins the config's once a thread
 * has passed the point on it, which shows that the window cannot raise the limit that this user's account has. One for
 * which the user has set another window comes only in a second set, with that obstacle.
 */
function listModelSets(
  history: Ledger,
  input: WindowInput,
  point: number,
): { models: string[]; own: PointOverride[] }[] {
  const chosen = readWindowedModels(input.config, input.client);
  const later = history
    .flatMap((conversation) => conversation.threads.flatMap((one) => findPoints(one, conversation, input) ?? []))
    .filter(
      ({ name, present, largestPrompt, isCovered }) => name && !isCovered && Math.min(present, largestPrompt) > point,
    );
  const findOwn = ({ override }: Points): PointOverride | undefined =>
    override?.isUserWindow && override.model ? override : undefined;
  const listModels = (all: Points[]): string[] => [
    ...chosen,
    ...[...new Set(all.flatMap(({ name }) => name ?? []))].sort(),
  ];
  const own = later.flatMap((points) => findOwn(points) ?? []);
  const free = { models: listModels(later.filter((points) => !findOwn(points))), own: [] };
  return [...(free.models.length > 0 ? [free] : []), ...(own.length > 0 ? [{ models: listModels(later), own }] : [])];
}

/** Lists the choices, in this project or a logged one, that a window on the models not yet in the config would upset. */
function listUpsetChoices(history: Ledger, input: WindowInput, window: number, models: string[]): PointOverride[] {
  const { client, compaction, config, env, summaries } = input;
  const folders = new Set([process.cwd(), ...(summaries ?? history).flatMap(({ cwd }) => cwd ?? [])]);
  return models
    .filter((name) => !readWindowedModels(config, client).includes(name))
    .flatMap((name) =>
      [...folders].flatMap((cwd) => compaction.perModel?.findUpsetChoice(name, window, cwd, env) ?? []),
    );
}

/** If the config already names a window, only that one is proposed. */
function propose(history: Ledger, input: WindowInput): Proposal<WindowConfig>[] {
  const { client, config, compaction } = input;
  const wished = readWindow(config, client);
  const kept =
    compaction.keptTokens && ` ${client.name} also keeps the latest ${grouped(compaction.keptTokens)} tokens.`;
  const assumption = describeOverhead(history) + (kept || "");
  const caveat = client.load.recall
    ? "A summary loses detail. Your latest messages are carried over whole, with the files changed."
    : `A summary loses detail, and on ${client.name} we carry nothing over it.`;

  const describe = (window: number, models?: string[], own: PointOverride[] = []): Proposal<WindowConfig>[] => {
    const point = window - compaction.reserve;
    const values: Partial<WindowConfig> = {};
    values[nameWindowKey(client)] = window;
    if (models) values[nameModelsKey(client)] = models;
    const proposed = { ...input, config: { ...config, ...values } };
    const blocking = [...listBlockingChoices(input, window, wished !== undefined), ...own];
    const shortened = history.filter((conversation) =>
      conversation.threads.some((thread) => {
        const points = findPoints(thread, conversation, proposed);
        return points?.isCovered && points.largestPrompt > point && takesWindow(points, proposed, point, blocking);
      }),
    );
    const { thrashes } = new Replayer(shortened, history).run([decideWindow(proposed, window, blocking)]);
    const manualStep = compaction.describeManualStep?.(window, shortened);
    if (!wished && shortened.length === 0) return [];
    if (!hasWindowSetting(compaction) && !manualStep) return [];
    const firm = blocking.find((one) => !one.id && !own.includes(one));
    const override = firm ?? blocking[0];
    const refills = thrashes ? "your contexts would refill at once, which can abort a run" : undefined;
    const obstacle = override ? `${override.source} decides when it compacts` : refills;
    const isReplaceable = override && !firm && !thrashes;
    const change = `Compact at ${grouped(point)} tokens${models ? ` on ${printable(models.join(", "))}` : ""}`;
    const isAddition = models && models.length > readWindowedModels(config, client).length;
    return [{ values, change, caveat, assumption, manualStep, obstacle, isReplaceable, isAddition }];
  };
  return (wished ? [wished] : compaction.recommended).flatMap((window) =>
    compaction.perModel
      ? listModelSets(history, input, window - compaction.reserve).flatMap(({ models, own }) =>
          describe(window, models, [...own, ...listUpsetChoices(history, input, window, models)]),
        )
      : describe(window),
  );
}

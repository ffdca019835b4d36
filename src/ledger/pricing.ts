/** Which prices apply to a conversation. A repository's `prices` hold for its own conversations and no others. */
import { join } from "node:path";
import { type Prices, priceOf } from "../core/prices.ts";
import type { Project } from "../core/project.ts";
import { CONFIG_FILE } from "../core/project.ts";
import type { Config } from "../levers/table.ts";
import { plural } from "../lib/text.ts";
import { openProject } from "../project/open.ts";
import type { Conversation, Scope } from "./scan.ts";
import { memoized, type Pricer, pricerFor } from "./spend.ts";

export interface Pricing {
  pricesOf(conversation: Pick<Conversation, "cwd">): Prices | undefined;
  pricerOf(conversation: Pick<Conversation, "cwd">): Pricer;
  /** How many of these have a request that is not at a list price. */
  countRepriced(conversations: Conversation[]): number;
}

/** A config that the user names with `--config` prices every conversation. */
export function openPricing(project: Project<Config>, scope: Scope): Pricing {
  const isNamed = project.configPath !== undefined && project.configPath !== join(project.root, CONFIG_FILE);
  const pricesAt = memoized((cwd: string | undefined) => {
    const home = isNamed || cwd === undefined ? undefined : openProject(cwd);
    if (home?.configPath) return home.config.prices;
    return isNamed || scope.root ? project.config.prices : undefined;
  });
  const pricerWith = memoized(pricerFor);
  const isRepriced = ({ cwd, requests }: Conversation): boolean =>
    pricesAt(cwd) !== undefined && requests.some(({ model }) => priceOf(model, pricesAt(cwd)) !== priceOf(model));
  return {
    pricesOf: ({ cwd }) => pricesAt(cwd),
    pricerOf: ({ cwd }) => pricerWith(pricesAt(cwd)),
    countRepriced: (conversations) => conversations.filter(isRepriced).length,
  };
}

export function describePrices(date: string, repriced: number): string {
  return repriced > 0
    ? `at the repository's own prices in ${plural(repriced, "conversation")}, otherwise at list prices of ${date}`
    : `at list prices of ${date}`;
}

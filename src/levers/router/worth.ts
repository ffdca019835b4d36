/** Whether a child, or a change of model, is expected to save more than it costs. */
import { modelId } from "../../core/client.ts";
import type { Price } from "../../core/config.ts";
import { type Caching, priceCarry, priceRound } from "../../core/cost.ts";
import { EFFORTS } from "../../core/model-settings.ts";
import { type Prices, priceOf, ratesAt } from "../../core/prices.ts";
import type { Router } from "./context.ts";
import type { Child } from "./decide.ts";
import { ROUTE_OF, type WorkKind } from "./terms.ts";

export interface Parent {
  model: string | undefined;
  effort: string | undefined;
  contextTokens: number | undefined;
}

/** The requests that each kind of work takes. These and the sizes below are assumed, not measured. */
const REQUESTS: Partial<Record<WorkKind, number>> = {
  read_only: 2,
  bounded_edit: 3,
  implementation: 12,
  complex_coding: 25,
};
const READ_TOKENS = 1500;
const WRITTEN_TOKENS = 400;
const HAND_BACK_TOKENS = 600;
/** The chance that a later turn takes the thread back to the user's model. */
const RETURN_CHANCE = 0.75;

/**
 * Whether a child costs more than it saves. For deep work, that is so only if the parent's model is already as good.
 */
export function isWasteful(child: Child, parent: Parent, router: Router, prices: Prices | undefined): boolean {
  const { childStartTokens } = router.routing;
  const model = modelId(router, child.model);
  const isAsKeen = (EFFORTS as readonly unknown[]).indexOf(parent.effort) >= EFFORTS.indexOf(child.effort);
  if (ROUTE_OF[child.work] === "deep") return model === parent.model && isAsKeen;

  const requests = REQUESTS[child.work] ?? 0;
  const [own, theirs] = [parent.model && priceOf(parent.model, prices), priceOf(model, prices)];
  // Without prices, only economy work is assumed to be too small for a child.
  if (!own || !theirs) return ROUTE_OF[child.work] === "economy";
  const context = parent.contextTokens ?? childStartTokens;
  const rates = ratesAt(own, context);
  const handOver = (2 + (router.hooks.waitRequests ?? 0)) * priceRound(rates, context);
  const start =
    childStartTokens * priceCarry(ratesAt(theirs, childStartTokens), 0) + HAND_BACK_TOKENS * priceCarry(rates, 0);
  return handOver + start + priceWork(requests, childStartTokens, theirs) >= priceWork(requests, context, own);
}

/**
 * Whether switching model saves money on a cold context, which either model must write. Switching back writes it again,
 * with all that the turn adds.
 */
export function paysToSwitch(
  work: WorkKind,
  own: Price,
  other: Price,
  context: { tokens: number; caching: Caching },
): boolean {
  const { tokens, caching } = context;
  const requests = REQUESTS[work] ?? 0;
  const priceWrite = (size: number, price: Price): number => size * priceCarry(ratesAt(price, size), 0, caching);
  const priceTurn = (price: Price): number => priceWrite(tokens, price) + priceWork(requests, tokens, price, caching);
  const goingBack = priceWrite(tokens + requests * (READ_TOKENS + WRITTEN_TOKENS), own);
  return priceTurn(other) + RETURN_CHANCE * goingBack < priceTurn(own);
}

function priceWork(requests: number, context: number, price: Price, caching?: Caching): number {
  const rates = ratesAt(price, context);
  const growth = READ_TOKENS + WRITTEN_TOKENS;
  const meanContext = context + (growth * requests) / 2;
  return requests * (priceRound(rates, meanContext, WRITTEN_TOKENS) + growth * priceCarry(rates, 0, caching));
}

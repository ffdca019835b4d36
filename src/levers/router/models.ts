/** Resolves tiers, and the names that users write, to the models and efforts that a client accepts. */
import { findAlias } from "../../core/client.ts";
import { EFFORTS, type Effort } from "../../core/model-settings.ts";
import type { Catalogue, Pair, Tier } from "./capability.ts";
import type { RoutingConfig } from "./config.ts";
import type { Router } from "./context.ts";
import type { Named } from "./prompt/controls.ts";
import type { TierChoice } from "./terms.ts";
import { TIERS } from "./terms.ts";

export interface Models {
  router: Router;
  catalogue: Catalogue;
  tiers: Record<Tier, string>;
}

/** Returns the model of each tier, or a sentence that says why they cannot be used. */
export function resolveModels(router: Router, catalogue: Catalogue, config: RoutingConfig): Models | string {
  const tiers = { ...router.routing.families };
  for (const tier of TIERS) {
    const wanted = config.models[router.id]?.[tier];
    const model = lookUpModel(wanted?.toLowerCase() ?? router.routing.families[tier], catalogue);
    if (!model && wanted) return `routing.models.${router.id}.${tier} names a model that the client does not offer`;
    if (!model) return `the client offers no ${router.routing.families[tier]} model`;
    tiers[tier] = model;
  }
  return { router, catalogue, tiers };
}

/** An effort that the model lacks becomes the next one up that it has, or its highest. */
export function chooseTierModel(tier: Tier, wanted: Effort, { catalogue, tiers }: Models): TierChoice {
  const model = tiers[tier];
  const offered = EFFORTS.filter((effort) => catalogue[model]?.includes(effort));
  const enough = offered.find((effort) => EFFORTS.indexOf(effort) >= EFFORTS.indexOf(wanted));
  return { tier, model, effort: enough ?? offered.at(-1) ?? wanted };
}

/** Resolves exactly what the user named, or says why that is not available. It never substitutes another model. */
export function resolveNamed(
  { model: name = "", effort: written }: Named,
  models: Models,
  defaultEffort?: (tier: Tier) => Effort,
): TierChoice | string {
  const { router, catalogue, tiers } = models;
  const example = `${router.routing.families.top}/high`;
  if (!name || !(written ?? defaultEffort)) return `it needs both a model and an effort, as in ${example}`;
  const isCheapest = name === "economy" || name.startsWith("cheap");
  const family = isCheapest ? "low" : TIERS.find((tier) => router.routing.families[tier] === name);
  const model = family ? tiers[family] : lookUpModel(findAlias(router, name) ?? name, catalogue);
  if (!model) return `this client has no model ${name}; it has ${Object.values(router.routing.families).join(", ")}`;

  const tier = family ?? findTier(model, router);
  const wanted = written ?? defaultEffort?.(tier);
  const effort = catalogue[model]?.find((offered) => offered === wanted);
  if (effort) return { tier, model, effort };
  return written
    ? `${model} has no effort ${written}; it has ${catalogue[model]?.join(", ")}`
    : { tier, model, effort: catalogue[model]?.at(-1) ?? "high" };
}

export function spellPair({ model, effort }: Pair): string {
  return `${model}/${effort}`;
}

/** A family's name means its first model in the catalogue. */
function lookUpModel(name: string, catalogue: Catalogue): string | undefined {
  return Object.hasOwn(catalogue, name) ? name : Object.keys(catalogue).find((id) => id.endsWith(`-${name}`));
}

/** A model of no tier's family, such as Astra or Fable, counts as a top one. */
function findTier(model: string, { routing: { families } }: Router): Tier {
  return TIERS.find((tier) => model.includes(families[tier])) ?? "top";
}

import type { Project } from "../../core/project.ts";
import { attempt, UserError } from "../../lib/errors.ts";
import type { Env } from "../../lib/values.ts";
import type { RouterConfig } from "./config.ts";
import type { Router } from "./context.ts";
import { type Models, resolveModels } from "./models.ts";
import { readCatalogue, toCatalogue, writeCatalogue } from "./store.ts";

export interface Lookup {
  /** Ask the client even if its catalogue is stored. */
  fresh?: boolean;
  /** Store the catalogue that the client returns. */
  keep?: boolean;
}

/** The models of each tier, as the client confirms them, or why it does not. */
export async function verifyModels(
  router: Router,
  { stateDir, config }: Project<RouterConfig>,
  env: Env,
  { fresh, keep }: Lookup = {},
): Promise<Models | string> {
  const obstacle = router.routing.obstacle?.(env);
  if (obstacle || !router.routing.fetchCatalogue)
    return obstacle ?? resolveModels(router, router.routing.knownCatalogue, config.routing);
  const stored = stateDir && !fresh ? readCatalogue(stateDir, router) : undefined;
  if (stored) return resolveModels(router, stored, config.routing);
  try {
    const catalogue = toCatalogue(await router.routing.fetchCatalogue(env));
    if (keep && stateDir) attempt(() => writeCatalogue(stateDir, router, catalogue));
    return resolveModels(router, catalogue, config.routing);
  } catch (error) {
    return error instanceof UserError ? error.message : "the client's catalogue could not be read";
  }
}

import type { Project } from "../../config/project.ts";
import type { Router } from "../../core/routing.ts";
import { attempt, UserError } from "../../lib/errors.ts";
import type { Env } from "../../lib/values.ts";
import { type Models, modelsFor } from "./models.ts";
import { readCatalogue, writeCatalogue } from "./store.ts";

export interface Lookup {
  /** Ask the client even if its catalogue is stored. */
  fresh?: boolean;
  /** Store what it answers. */
  keep?: boolean;
}

/** The models of each tier, as the client confirms them, or why it does not. */
export async function verifiedModels(
  router: Router,
  { stateDir, config }: Project,
  env: Env,
  { fresh, keep }: Lookup = {},
): Promise<Models | string> {
  const obstacle = router.obstacle?.(env);
  if (obstacle || !router.fetchCatalogue) return obstacle ?? modelsFor(router, router.knownCatalogue, config.routing);
  const stored = stateDir && !fresh ? readCatalogue(stateDir, router) : undefined;
  if (stored) return modelsFor(router, stored, config.routing);
  try {
    const catalogue = await router.fetchCatalogue(env);
    if (keep && stateDir) attempt(() => writeCatalogue(stateDir, router, catalogue));
    return modelsFor(router, catalogue, config.routing);
  } catch (error) {
    return error instanceof UserError ? error.message : "the client's catalogue could not be read";
  }
}

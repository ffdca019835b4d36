/** A dearer, faster tier that a client asks for although the user never chose it. */

import type { Setting } from "../../core/desired.ts";
import type { BillingTerms } from "../../core/prices.ts";
import type { Env } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    defaultTier: DefaultTier;
  }
}

export interface DefaultTier {
  tier: NonNullable<BillingTerms["tier"]>;
  /** The models that get this tier, where a person is at the prompt. */
  models: string[];
  /** How the user can choose this tier again. */
  howToChoose: string;
  /** The user's own choice of a tier, and where it is set. Undefined where the client's default holds. */
  findChoice(env: Env): { isStandard: boolean; source: string; isReplaceable: boolean } | undefined;
  /** Files, by their paths in a home folder, that ask for the dearer tier also where nobody is at a prompt. */
  trialFiles: Record<string, string>;
  /** The setting that asks for the standard tier. */
  declareStandard(env: Env): Pick<Setting, "file" | "path" | "value" | "needs">;
}

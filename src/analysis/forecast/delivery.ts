/** Reviews a proposal by how it would reach the client: through the mod, or in a settings file. */
import { loadConfigurable } from "../../clients/installable.ts";
import { loadCapabilities } from "../../core/client.ts";
import { type Choice, findUnmetNeed } from "../../core/desired.ts";
import type { Mod } from "../../core/mod.ts";
import { loadInstallers } from "../../install/installation.ts";
import type { AdvisorInput, Proposal } from "../../ledger/advisor.ts";
import type { Config } from "../../levers/table.ts";
import { memoized } from "../../lib/memoize.ts";
import { asList, dig, type Env } from "../../lib/values.ts";

export type ReviewDelivery = (
  lever: string,
  proposal: Proposal<Config>,
  input: AdvisorInput<Config>,
) => Proposal<Config>;

const OUTLASTS =
  "It is written to the client's settings, so it outlasts enabled: false in a repository, TOKEN_OPTIMIZER_MODE=off and a missing binary";

/** Loads the review. It blocks a proposal that the client or its provider may refuse, and no flag overrides that. */
export async function loadDeliveryReview(): Promise<ReviewDelivery> {
  const [clients, installers] = await Promise.all([loadConfigurable(), loadInstallers()]);
  const mods = await loadCapabilities(clients, "mod");
  const findModObstacle = memoized((mod: Mod) => memoized((env: Env) => mod.findObstacle(env)));
  return (lever, proposal, input) => {
    const client = clients.find(({ id }) => id === input.client.id);
    const installer = installers.find((one) => one.lever === lever);
    if (!client || !installer || proposal.manualStep) return proposal;
    const { env } = input;
    const config = { ...input.config, ...proposal.values };
    const context = { client, config, env, installScope: "user" } as const;
    const settings = (installer.settings?.(context) ?? []).filter(({ value }) => value !== undefined);
    const mod = mods.find(({ id }) => id === client.id)?.mod;
    const dependsOnMod = installer.needsMod?.(config) && !installer.worksWithoutMod?.(config);
    const obstacle =
      findUnmetNeed(settings.flatMap(({ needs = [] }) => needs)) ??
      findUnmetNeed(installer.needs?.(context)) ??
      (dependsOnMod && mod ? findModObstacle(mod)(env) : undefined);
    if (obstacle) return { ...proposal, obstacle, isReplaceable: false };

    const reviewed = overruleChoices(proposal, config, installer.findChoices?.(context));
    if (settings.length === 0) return reviewed;
    const hasOwnPart = installer.triggers?.(config, client).length || (mod && dependsOnMod);
    const warning = `${OUTLASTS}${hasOwnPart ? ", which stop only the part that our hooks add" : ""}.`;
    return { ...reviewed, caveat: proposal.caveat ? `${proposal.caveat} ${warning}` : warning };
  };
}

/** Makes a proposal overrule the user's choices. An advisor names each as an obstacle, so that still needs consent. */
function overruleChoices(
  proposal: Proposal<Config>,
  config: Config,
  found?: { key: string; choices: Choice[] },
): Proposal<Config> {
  if (!found?.choices.length) return proposal;
  const firm = found.choices.find(({ id }) => !id);
  if (firm) return { ...proposal, obstacle: proposal.obstacle ?? `${firm.source} decides that`, isReplaceable: false };
  const overruled = [...asList(dig(config, found.key)), ...found.choices.map(({ id }) => id)];
  return { ...proposal, values: { ...proposal.values, [found.key]: overruled } };
}

/** The part of a repository's setup that only the user's own config, or the mod, can carry. */
import type { Plan } from "../changes/plan.ts";
import { requireValidConfig } from "../config/problems.ts";
import type { Installable } from "../core/client.ts";
import type { Config } from "../levers/table.ts";
import { openOwnConfig } from "../project/user.ts";
import { type Installation, openInstallation } from "./installation.ts";
import { planOptimize } from "./optimize.ts";

/**
 * Adds the user-wide changes to a repository's plan. They are planned as by `optimize`, so only their lever is
 * installed.
 */
export async function addUserPart(
  plan: Plan,
  { project, installers, env }: Installation,
  clients: Installable[],
  settings: Partial<Config>,
): Promise<void> {
  if (project.scope === "user") return;
  const user = openOwnConfig(env);
  const choices = clients.flatMap((client) =>
    installers.flatMap(({ lever, askOfUser }) => {
      const part = askOfUser?.(settings, user.config, client);
      return part ? { lever, client: client.id, ...part } : [];
    }),
  );
  if (choices.length === 0) return;
  requireValidConfig(user);
  const { steps, preserved, notes } = planOptimize(await openInstallation(user, env, user.root, plan.steps), {
    choices,
  });
  plan.steps.push(...steps);
  plan.preserved.push(...preserved);
  plan.notes.push(
    ...notes,
    ...choices.map(
      ({ lever, change }) =>
        `No repository can grant this, so it is set in your home folder too: "${change}". To take that back, run: token-optimizer optimize --undo --only ${lever}`,
    ),
  );
}

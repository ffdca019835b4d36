/** In a linked git worktree, a client may look for its files in another checkout than the one that setup wrote to. */
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Draft } from "../changes/draft.ts";
import { findOwnEntries } from "../changes/own-entries.ts";
import { nameAgentFile } from "../clients/shared/agent-files.ts";
import type { Installable } from "../core/client.ts";
import type { OwnEntry, Trigger } from "../core/client-setup.ts";
import type { Config } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { findCheckout, findMainCheckout } from "../lib/git.ts";
import { type Installation, listTriggers } from "./installation.ts";

/** The files that a client finds when it is started where the command was run. */
export interface ClientView {
  /** The folder that has the client's settings and instructions. */
  files: Draft;
  /** The folder that has the client's hook file. */
  hooks: Draft;
}

export function findClientView({ draft, cwd }: Installation, client: Installable): ClientView {
  const checkout = findCheckout(cwd);
  const main = findMainCheckout(checkout);
  if (main === checkout || draft.scope === "user") return { files: draft, hooks: draft };
  const usesMainConfig = draft.root === main;
  const files = usesMainConfig ? new Draft(checkout) : draft;
  if (client.settings.fromMainCheckout !== "hooks") return { files, hooks: files };
  return { files, hooks: usesMainConfig ? draft : new Draft(join(main, relative(checkout, draft.root))) };
}

/** Finds our entry for each registration that the triggers need. A missing entry is undefined in the result. */
export function findRequiredEntries(
  hooks: Draft,
  { settings }: Installable,
  triggers: Trigger[],
): (OwnEntry | undefined)[] {
  const own = attempt(() => findOwnEntries(hooks, settings.hookFile)) ?? [];
  const wanted = settings.hookFile.registrations.filter(({ trigger }) => triggers.includes(trigger));
  return wanted.map((one) => own.find(({ registration }) => registration === one));
}

/** Why an install that is complete in its own checkout does not work in this worktree, and the step that mends it. */
export function findWorktreeProblem(
  installation: Installation,
  client: Installable,
  config: Config,
): { value: string; fix: string } | undefined {
  const { draft } = installation;
  const { name, id } = client;
  const file = client.settings.hookFile.name;
  const { files, hooks } = findClientView(installation, client);
  const lacksHook =
    hooks !== draft &&
    findRequiredEntries(hooks, client, listTriggers(installation, client, config)).includes(undefined);
  if (lacksHook && files === draft) {
    return {
      value: `in a linked worktree ${name} loads ${join(hooks.root, file)}, which lacks our entries, so the hook does not run`,
      fix: `run token-optimizer setup --client ${id} in ${hooks.root} too, or commit this setup and merge it there`,
    };
  }
  if (files === draft) return undefined;

  const fix = `commit the setup in ${draft.root}, and merge that commit into this worktree's branch`;
  if (lacksHook || !existsSync(join(files.root, dirname(file)))) {
    return { value: `${name} is set up in the main checkout but not in this worktree, so the hook does not run`, fix };
  }
  if (client.settings.fromMainCheckout === "agents") return undefined;
  const lacking = installation.installers
    .flatMap(({ agent }) => (agent ? { ...agent, file: nameAgentFile(client, agent.name) } : []))
    .find((agent) => draft.read(agent.file) !== undefined && files.read(agent.file) === undefined);
  return lacking && { value: `this worktree lacks ${lacking.file}, so ${name} has no ${lacking.role} here`, fix };
}

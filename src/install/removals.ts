/**
 * Keeps a command from putting back what the user, or another tool, has removed, unless the command is about that part.
 */
import { inspectBlock } from "../changes/block.ts";
import { findOwnEntries } from "../changes/own-entries.ts";
import { listPlaces } from "../changes/reconcile.ts";
import { findLiveEntry, isAt } from "../changes/settings.ts";
import type { Configurable } from "../core/client.ts";
import type { DesiredState } from "../core/desired.ts";
import type { Config } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import { composeDesiredState, configuredClients, type Installation, narrowInstallation } from "./installation.ts";

/** Returns a desired state without the parts that were wanted before the command and are no longer there. */
export type KeepRemovals = (client: Configurable, desired: DesiredState, config: Config) => DesiredState;

/**
 * Notes what is wanted now, so call it before anything is drafted. `listAsked` gives the levers that the user has just
 * asked for, whose parts are put back.
 */
export function watchRemovals(
  installation: Installation,
  config: Config,
  listAsked: (client: Configurable) => string[] = () => [],
): KeepRemovals {
  const { draft, owned } = installation;
  const wantedBefore = new Map(
    configuredClients(installation).map((client) => [
      client,
      attempt(() => composeDesiredState(installation, client, config)),
    ]),
  );
  return (client, desired, nextConfig) => {
    const before = wantedBefore.get(client);
    if (!before) return desired;
    const asked = composeDesiredState(narrowInstallation(installation, client, listAsked(client)), client, nextConfig);
    /** Whether a part was wanted before, and is not asked for now. */
    const isOld = (wants: (state: DesiredState) => unknown): boolean => Boolean(wants(before)) && !wants(asked);
    const { hooks, files, blocks, settings = [] } = desired;
    const present = hooks ? findOwnEntries(draft, hooks.file).map(({ registration }) => registration?.trigger) : [];
    return {
      hooks: hooks && {
        ...hooks,
        triggers: hooks.triggers.filter(
          (one) => present.includes(one) || !isOld((state) => state.hooks?.triggers.includes(one)),
        ),
      },
      files: files.map((file) => {
        const isGone = listPlaces(file).some(
          ([scope, name]) => owned[scope].isInstalled(name) && draft.read(name) === undefined,
        );
        const wants = (state: DesiredState): boolean =>
          state.files.some(({ names, scope }) => names.repo === file.names.repo && scope);
        return isGone && isOld(wants) ? { ...file, text: undefined } : file;
      }),
      blocks: blocks.map((block) => {
        const isGone = block.wanted && inspectBlock(draft.read(block.name) ?? "") === "absent";
        const wants = (state: DesiredState): boolean =>
          state.blocks.some(({ name, wanted }) => name === block.name && wanted);
        return isGone && isOld(wants) ? { ...block, wanted: undefined } : block;
      }),
      settings: settings.filter((setting) => {
        const wants = (state: DesiredState): boolean | undefined =>
          state.settings?.some((one) => isAt(one, setting) && Bun.deepEquals(one.value, setting.value));
        return setting.value === undefined || findLiveEntry(installation, setting) || !isOld(wants);
      }),
    };
  };
}

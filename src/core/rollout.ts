/** What levers and clients contribute to an organisation's policy. */
import type { Env, Fields } from "../lib/values.ts";
import type { Installable } from "./client.ts";
import type { Setting } from "./desired.ts";
import type { ClientSetup } from "./logs.ts";
import type { System } from "./organisation.ts";

export type ManagedSetting = Pick<Setting, "path" | "value">;

/** The part of a lever that a whole team can share. A lever without one is fitted to each person. */
export interface Rollout {
  /**
   * Lists the values to try, which are the same on every machine. Each offer sets one key of the config. Offers for the
   * same key are alternatives, the mildest first. For a list, each offer has one item, and they can be joined.
   */
  listOffers(client: Installable): Fields[];
  /** The change, in the user's words. */
  describe(values: Fields, client: Installable): string;
  /** The settings that can take the mod's place, so that the lever needs no binary. */
  listStandIns?(values: Fields, client: Installable): ManagedSetting[];
  /** Whether these values are safe only if the mod checks them for each conversation. */
  needsLiveCheck?(values: Fields, client: Installable, env: Env, history: ClientSetup[]): boolean;
}

/** Where a client reads an administrator's settings. File names are relative to the folder in `folders`. */
export interface PolicyTarget {
  folders: Record<System, string>;
  settingsFile: string;
  hookFile: string;
  /** Whether a managed value wins over a person's own. Otherwise it is only their default. */
  isEnforced: boolean;
  /** The plugin that carries the mod: its files, the settings that load it, and its item in any list of those allowed. */
  renderPlugin?(system: System): { files: Record<string, string>; settings: ManagedSetting[]; allowed: ManagedSetting };
  /** Whether this machine's client loads the plugin that carries the mod. */
  hasPlugin?(env: Env): boolean;
  /** Whether this machine's client runs the administrator's hooks and no others. */
  allowsOnlyManaged(env: Env): boolean;
  /** What an administrator must know about installing these files. */
  advice: string;
  /** The administrator's settings that this machine's client applies, with its hooks under `hooks`. */
  readInEffect(env: Env): Fields;
}

/** What a client lets us take out of the prefix: the text that goes with every request. */

import type { ClientSetting, Need } from "../../core/desired.ts";
import type { LeverTrial } from "../../core/lever-trial.ts";
import type { Env } from "../../lib/values.ts";

declare module "../../core/client.ts" {
  interface Capabilities {
    prefix: PrefixControls;
  }
}

/** Each kind is a list in the config, under this name and the client's platform or id. */
export type CutKind =
  | "deferred_tools"
  | "name_only_skills"
  | "name_only_plugin_skills"
  | "name_only_agents"
  | "deferred_servers"
  | "disabled_features"
  | "undone_bloat";

/** A text of the prefix, by the `part` and `name` that the ledger gives it. */
export interface PrefixText {
  part: string;
  name: string;
}

/** One thing that can be taken out of the prefix. */
export interface PrefixCut {
  kind: CutKind;
  /** Its name in the config's list. */
  id: string;
  /** What it takes out. */
  texts: PrefixText[];
  /** What it took out of a request of the measured version. This stands in where a log does not itemise the prefix. */
  characters: number;
  /** What it leaves in place of a listed text, where that is more than a short name. */
  keptCharacters?: number;
  /** Using a tool, skill or agent of one of these names is a use of it. `mcp__db__` stands for all of the server db's. */
  usedBy: string[];
  /** Only a conversation with a person at the prompt has it. */
  isInteractiveOnly?: boolean;
  /** Without it the client starts no subagent, and so not our worker. */
  stopsWorkers?: boolean;
  /** The user's settings have already taken it out, or have a say of their own on it. */
  isSettled?: boolean;
  /** Those of its setting. A cut with one unmet is left out, so that it does not block the others. */
  needs?: Need[];
}

/** A setting of the user's that makes the prefix larger than the client's default. */
export interface Bloat {
  /** The setting and where it is. */
  source: string;
  /** What it does to the prefix. */
  effect: string;
  characters: number;
  /** Its id under `undone_bloat`, if we can undo it. */
  id?: string;
}

export interface PrefixControls {
  /** The version on which the sizes were measured. */
  version: string;
  kinds: CutKind[];
  listCuts(env: Env): PrefixCut[];
  /** The user's own skills that can be listed by name only, as a start in any of these folders would find them. */
  listOwnSkills?(folders: string[], env: Env): string[];
  listBloat?(env: Env): Bloat[];
  /** The variables that bring on each bloat that we can undo, by its id, for a trial. */
  bloatVariables?: Record<string, Env>;
  /** The settings behind all cuts. Those that are not chosen have no value. */
  listSettings?(chosen: Record<CutKind, string[]>, env: Env): ClientSetting[];
  /** Where only a flag works: the command that starts the client without these. */
  wordCommand?(cuts: PrefixCut[]): string;
  deferral?: Deferral;
  listings?: Listings;
  /** How the user can remove each of these texts, as their settings and those of these folders now stand. */
  findRemovals?(texts: PrefixText[], folders: string[], env: Env): Removal[];
}

/** The lists of skills, agents and servers, which the mod can shorten. */
export interface Listings {
  /** The cuts of those texts that the mod can reach. */
  listCuts(texts: PrefixText[]): Omit<PrefixCut, "usedBy">[];
  /** Why a mod that loads could still change no listing. */
  findObstacle(env: Env): string | undefined;
  /** Shows that the mod shortens the kinds that have an id here, and that a server's instructions come back. */
  planTrial(chosen: Record<CutKind, string[]>): LeverTrial;
}

/** Something that only the user can remove, with the texts that go with it. */
export interface Removal {
  /** In the user's words: "The MCP server db". */
  what: string;
  texts: PrefixText[];
  /** Any name that starts with this is its own too, although it was not listed. */
  namespace?: string;
  /** Calls of these tools may be uses of it that the log does not show. */
  hiddenIn?: string[];
  /** Undefined where the client has none. */
  command?: string;
  /** What else the user should know first. */
  note?: string;
}

export interface Deferral {
  /** The tool with which the model loads a deferred one. */
  loader: string;
  /** Why tools cannot be deferred under the user's present settings, once this bloat is undone. */
  findObstacle(env: Env, undoneBloat: string[]): string | undefined;
}

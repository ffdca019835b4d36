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
  /** The cut's name in the config's list. */
  id: string;
  /** The texts that the cut removes. */
  texts: PrefixText[];
  /**
   * The characters that the cut removed on the measured version. This is used where a log does not itemise the prefix.
   */
  characters: number;
  /** The characters that the cut leaves in place of a listed text, where that is more than a short name. */
  keptCharacters?: number;
  /**
   * The tools, skills and agents whose use counts as a use of what is cut. `mcp__db__` stands for all of the server
   * db's.
   */
  usedBy: string[];
  /** Only a conversation with a person at the prompt has these texts. */
  isInteractiveOnly?: boolean;
  /** With this cut the client can start no subagent, including our worker. */
  stopsWorkers?: boolean;
  /** The user's settings already make this cut, or explicitly decide against it. */
  isSettled?: boolean;
  /** The needs of the cut's setting. A cut with an unmet need is left out, so that it does not block the others. */
  needs?: Need[];
}

/** A setting of the user's that makes the prefix larger than the client's default. */
export interface Bloat {
  /** The setting and where it is. */
  source: string;
  /** What the setting does to the prefix. */
  effect: string;
  characters: number;
  /** The setting's id under `undone_bloat`, if we can undo it. */
  id?: string;
}

export interface PrefixControls {
  /** The version on which the sizes were measured. */
  version: string;
  /** Replaces `version` for a client whose major versions were each measured. */
  findVersion?(env: Env): string;
  kinds: CutKind[];
  listCuts(env: Env): PrefixCut[];
  /** The user's own skills that can be listed by name only, as a start in any of these folders would find them. */
  listOwnSkills?(folders: string[], env: Env): string[];
  listBloat?(env: Env): Bloat[];
  /** For a trial: the variables that switch on each bloat that we can undo, by its id. */
  bloatVariables?: Record<string, Env>;
  /** The settings behind all cuts. Those that are not chosen have no value. */
  listSettings?(chosen: Record<CutKind, string[]>, env: Env): ClientSetting[];
  /** Where only a flag works: the command that starts the client with these cuts. */
  wordCommand?(cuts: PrefixCut[]): string;
  deferral?: Deferral;
  listings?: Listings;
  /** How the user can remove each of these texts, as their settings and those of these folders now stand. */
  findRemovals?(texts: PrefixText[], folders: string[], env: Env): Removal[];
}

/** The lists of skills, agents and servers, which the mod can shorten. */
export interface Listings {
  /** Lists the cuts for those of the texts that the mod can shorten. */
  listCuts(texts: PrefixText[]): Omit<PrefixCut, "usedBy">[];
  /** Why a mod that loads could still change no listing. */
  findObstacle(env: Env): string | undefined;
  /** Plans a trial that shows that the mod shortens the chosen listings, and that a server's instructions come back. */
  planTrial(chosen: Record<CutKind, string[]>): LeverTrial;
}

/** Something that only the user can remove, with the texts that would be removed with it. */
export interface Removal {
  /** What is removed, in the user's words: "The MCP server db". */
  what: string;
  texts: PrefixText[];
  /** Any name with this prefix belongs to the same thing, even if it was not listed. */
  namespace?: string;
  /** Calls of these tools may use it in a way that the log does not show. */
  hiddenIn?: string[];
  /** The command that removes it, if the client has one. */
  command?: string;
  /** What else the user should know first. */
  note?: string;
}

export interface Deferral {
  /** The tool with which the model loads a deferred one. */
  loader: string;
  /** Returns why tools cannot be deferred under the user's present settings, once the given bloat is undone. */
  findObstacle(env: Env, undoneBloat: string[]): string | undefined;
}

/** Desired state: what the levers want installed. The reconciler, in changes/, makes the files match it. */
import type { JsonDialect } from "../lib/json.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Client, Configurable, HookClient, Installable } from "./client.ts";
import type { HookFile, Trigger } from "./client-setup.ts";
import type { SharedConfig } from "./config.ts";
import type { ProbeContext, RunFlagValues } from "./lever-probe.ts";
import type { Project, Scope } from "./project.ts";

/** All that can be installed for one client. Unwanted items are listed too, so that the reconciler removes them. */
export interface DesiredState {
  hooks?: { file: HookFile; triggers: Trigger[] };
  files: OwnedFile[];
  blocks: TextBlock[];
  settings?: Setting[];
}

/** A value in a client's JSON or TOML settings. The former one is recorded, so that undo can put it back. */
export interface Setting {
  file: string;
  path: string[];
  /** The client allows comments and trailing commas in this JSON file. */
  dialect?: JsonDialect;
  /** Undefined if it is not wanted, which puts the former value back. */
  value: unknown;
  /** The id of the lever or feature that wants the setting. `client` is the id of the client that reads it. */
  owner: string;
  client: string;
  /** The user has agreed that a value of their own is replaced. */
  replaces?: boolean;
  /** The setting is written only while all of these needs are met. */
  needs?: Need[];
}

/** A setting as a client describes it to a lever. */
export type ClientSetting = Omit<Setting, "owner" | "client">;

/**
 * A condition on the client or its provider that makes a change safe. It returns the reason if it is not met. Calling
 * it can start the client and read its logs, so call it only for a change that is wanted.
 */
export type Need = () => string | undefined;

export function findUnmetNeed(needs: Need[] = []): string | undefined {
  return needs.map((need) => need()).find(Boolean);
}

/** A value that somebody has set for the client. */
export interface Choice {
  /** The setting and its place, in words. */
  source: string;
  /** A short name for the choice. Only the user's own choices have one, as only those can be overruled. */
  id?: string;
}

/** A file that is ours as a whole. */
export interface OwnedFile {
  /** The file's name at each scope where it can be installed. */
  names: { repo: string; user?: string };
  /** The scope at which the file is wanted, or undefined if it is not wanted. */
  scope: Scope | undefined;
  /** Undefined leaves the file at that scope as it is. */
  text: string | undefined;
  /** A change that is made even where the user has edited the file. */
  amend?(text: string): string;
  /** What is updated when the config changes, even if the file's client is not being set up: the file, or one block. */
  followsConfig?: "file" | { block: string };
  /** A diff names the file and leaves out its text, which is not written for people. */
  quiet?: boolean;
  /** What setup tells the user about the file. */
  note?: string;
}

/** Our marked block in a text file of the user's. */
export interface TextBlock {
  name: string;
  comment: Comment;
  body: string;
  /** Undefined neither adds the block nor takes it out. */
  wanted: boolean | undefined;
  /** The block must come first in the file. By default a new block goes last. */
  first?: boolean;
  /** The block's body is updated when the config changes, even if its client is not being set up. */
  followsConfig?: boolean;
  note?: string;
}

export type Comment = [open: string, close: string];

/** A lever's part in `setup`. `remove`, `disable` and `doctor` derive their work from the same declarations. */
export interface Installer<Config extends SharedConfig> {
  flags?: Record<string, SetupFlag>;
  /** Flags that set no key by themselves. `prepare` and `chooseValues` decide what follows from them. */
  runFlags?: Record<string, RunFlag>;
  /** The wizard's questions about a client. Returns the flags for `setup`. */
  interview?: (context: InterviewContext<Config>, dialogue: Dialogue) => Promise<string[]>;
  /** Runs before the plan is made, and may start the clients. Returns one preparation for each client, in order. */
  prepare?: (context: ProbeContext<Config>, clients: Installable[], flags: RunFlagValues) => Promise<Preparation[]>;
  /** Chooses the config values that one client needs, given the config as the earlier clients have left it. */
  chooseValues?: (context: ValuesContext<Config>) => { values: Fields; note?: string };
  /** The lever's config values in the scratch install of a probe or a demo, unless the caller gives others. */
  trialValues?: Fields;
  /** The agent that the lever needs, and what messages call it. The agent's file shows that a client is set up. */
  agent?: { name: string; role: string };
  /** A new config spells these keys out. The others follow their defaults from release to release. */
  keysInNewConfig?: string[];
  /** The comment above a key in a new config. */
  keyComments?: Record<string, string>;
  triggers?: (config: Config, client: Client) => Trigger[];
  /** Whether the lever works through the mod under this config. `optimize` installs the mod only if one does. */
  needsMod?: (config: Config, profile?: { client: Client; env: Env }) => boolean;
  /** Whether the lever's settings can replace the mod under this config, where the mod cannot load. */
  worksWithoutMod?: (config: Config) => boolean;
  /** The lever's needs apart from those that its settings declare. */
  needs?: (context: SettingsRequest<Config>) => Need[];
  /**
   * Finds the user-wide choices that take precedence over the lever's values. `key` is the config's list of the choices
   * that the user has agreed to overrule.
   */
  findChoices?: (context: SettingsRequest<Config>) => { key: string; choices: Choice[] };
  files?: (context: InstallContext<Config>) => OwnedFile[];
  /** The lever's settings. One that it has written and no longer lists is removed. */
  settings?: (context: SettingsRequest<Config>) => Setting[];
  /** The lever's paragraphs for our block in the client's instruction file. */
  instructions?: (config: Config) => string;
  /** Throws if the flags ask for something that none of these clients can do. */
  checkFlags?: (values: Partial<Config>, clients: Client[], scope: Scope) => void;
  /** Returns the further config values that these flags imply. */
  completeFlags?: (values: Partial<Config>, config: Config) => Fields;
  /** Returns what a repository's flags need in the user's own config, because no repository can grant it. */
  askOfUser?: (values: Partial<Config>, user: Config, client: Client) => { change: string; values: Fields } | undefined;
  /** What a first setup on a terminal asks, unless a flag has answered it, and the values that a yes sets. */
  offer?: (clients: Client[], scope: Scope) => { question: string; values: Fields } | undefined;
  /** The lever's fields in the JSON that setup prints. */
  summarise?: (config: Config) => Fields;
  /** Runs once the changes are applied, and returns notes for the user. */
  afterSetup?: (project: Project<Config>, client: HookClient, env: Env) => Promise<string[]>;
}

/** A flag of `setup` that sets one key of the config: to one of `choices`, or else to a whole number. */
export interface SetupFlag {
  key: string;
  valueHint: string;
  description: string;
  choices?: readonly string[];
}

export interface RunFlag extends Omit<SetupFlag, "key"> {
  legend?: Legend;
}

/** What each of a flag's values means, for the help. */
export interface Legend {
  title: string;
  meanings: Record<string, string>;
}

export interface Preparation {
  /** Keys to set in the config. */
  values: Fields;
  /** The client's version, if the lever asked for it. */
  version?: string;
  /** The probe record to store. */
  fixture?: Fields;
  notes: string[];
  /** The lever's fields in the client's row of the JSON that setup prints. */
  summary: Fields;
}

export interface ValuesContext<Config extends SharedConfig> {
  project: Project<Config>;
  client: Installable;
  version: string | undefined;
  /** The other clients that are set up. */
  others: Installable[];
  flags: RunFlagValues;
}

export interface InterviewContext<Config> {
  client: Installable;
  config: Config;
  env: Env;
  /** The flags that a forecast recommends. */
  advised: Fields;
}

/** The terminal, for a lever's questions. An empty answer selects the fallback. */
export interface Dialogue {
  say(text: string): void;
  showMeanings(meanings: Legend["meanings"]): void;
  ask(question: string, fallback: string, findProblem: (answer: string) => string | undefined): Promise<string>;
  choose<Answer extends string>(question: string, choices: readonly Answer[], fallback: Answer): Promise<Answer>;
}

export interface SettingsRequest<Config extends SharedConfig> {
  client: Configurable;
  config: Config;
  env: Env;
  /** The scope of the install. At user scope, the names in the client's settings are in the user's home. */
  installScope: Scope;
}

export interface InstallContext<Config extends SharedConfig> extends SettingsRequest<Config> {
  client: Installable;
  /** Where agents go. */
  scope: Scope;
  /** The run flags that the user gave to this run of `setup`. */
  flags?: RunFlagValues;
}

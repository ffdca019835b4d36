/** Desired state: what the levers want installed. The reconciler, in changes/, makes the files match it. */
import type { JsonDialect } from "../lib/json.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Client, Configurable, HookClient, Installable } from "./client.ts";
import type { HookFile, Trigger } from "./client-setup.ts";
import type { SharedConfig } from "./config.ts";
import type { ProbeContext, RunFlagValues } from "./lever-probe.ts";
import type { Project, Scope } from "./project.ts";

/** All that can be installed for one client. What the config does not want is listed too, so that it is taken out. */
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
  /** The id of the lever or feature that wants it, and of the client that reads it. */
  owner: string;
  client: string;
  /** The user has agreed that a value of their own is replaced. */
  replaces?: boolean;
  /** It is written only while all of these are met. */
  needs?: Need[];
}

/** A setting as a client describes it to a lever. */
export type ClientSetting = Omit<Setting, "owner" | "client">;

/**
 * What must hold of the client or its provider for a change to be safe. It gives the reason if that does not hold.
 * Asking can start the client and read its logs, so it is asked only about a change that is wanted.
 */
export type Need = () => string | undefined;

export function findUnmetNeed(needs: Need[] = []): string | undefined {
  return needs.map((need) => need()).find(Boolean);
}

/** A value that somebody has set for the client. */
export interface Choice {
  /** The setting and its place, in words. */
  source: string;
  /** A short name for it, if it is the user's own and so theirs to overrule. */
  id?: string;
}

/** A file that is ours as a whole. */
export interface OwnedFile {
  /** Its name at each scope where it can be. */
  names: { repo: string; user?: string };
  /** The one scope where it is wanted. Undefined if it is wanted at none. */
  scope: Scope | undefined;
  /** Undefined leaves the file at that scope as it is. */
  text: string | undefined;
  /** A change that is made even where the user has edited the file. */
  amend?(text: string): string;
  /** What changes with the config, also when its client is not being set up: the file, or the body of its block. */
  followsConfig?: "file" | { block: string };
  /** A diff names it and leaves out its text, which is not written for people. */
  quiet?: boolean;
  /** What setup tells the user about it. */
  note?: string;
}

/** Our marked block in a text file of the user's. */
export interface TextBlock {
  name: string;
  comment: Comment;
  body: string;
  /** Undefined neither adds the block nor takes it out. */
  wanted: boolean | undefined;
  /** It must open the file. By default a new block goes last. */
  first?: boolean;
  /** Its body changes with the config, also when its client is not being set up. */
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
  /** The values that one client calls for, given the config as the clients before it leave it. */
  chooseValues?: (context: ValuesContext<Config>) => { values: Fields; note?: string };
  /** Its values in the scratch install of a probe or a demo, unless that asks for others. */
  trialValues?: Fields;
  /** The agent that it cannot work without, and what messages call it. Its file shows that a client is set up. */
  agent?: { name: string; role: string };
  /** A new config spells these keys out. The others follow their defaults from release to release. */
  keysInNewConfig?: string[];
  /** The comment above a key in a new config. */
  keyComments?: Record<string, string>;
  triggers?: (config: Config, client: Client) => Trigger[];
  /** Whether it works through the mod under this config. `optimize` installs the mod only for a lever that does. */
  needsMod?: (config: Config, profile?: { client: Client; env: Env }) => boolean;
  /** Where the mod cannot load, its settings stand in for it under this config. */
  worksWithoutMod?: (config: Config) => boolean;
  /** What a plan requires for the part that is no setting. */
  needs?: (context: SettingsRequest<Config>) => Need[];
  /**
   * The choices that hold in every project and that its values would give way to, and the config's list of those that
   * the user has agreed to overrule.
   */
  findChoices?: (context: SettingsRequest<Config>) => { key: string; choices: Choice[] };
  files?: (context: InstallContext<Config>) => OwnedFile[];
  /** A setting that it has written and no longer lists is taken out. */
  settings?: (context: SettingsRequest<Config>) => Setting[];
  /** Its paragraphs in our block in the client's instruction file. */
  instructions?: (config: Config) => string;
  /** Throws if the flags ask for something that none of these clients can do. */
  checkFlags?: (values: Partial<Config>, clients: Client[], scope: Scope) => void;
  /** The values that these flags call for besides their own. */
  completeFlags?: (values: Partial<Config>, config: Config) => Fields;
  /** What a repository's flags need in the user's own config, since no repository can grant it. */
  askOfUser?: (values: Partial<Config>, user: Config, client: Client) => { change: string; values: Fields } | undefined;
  /** What a first setup on a terminal asks, unless a flag has answered it, and the values that a yes sets. */
  offer?: (clients: Client[], scope: Scope) => { question: string; values: Fields } | undefined;
  /** Its fields in the JSON that setup prints. */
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
  /** Its fields in the client's row of the JSON that setup prints. */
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

/** The terminal, for a lever's questions. An empty answer is the fallback. */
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

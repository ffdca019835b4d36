/** A lever is one way to lower the bill. Commands are composed from the table of levers, and name none of them. */
import type { TProperties } from "@sinclair/typebox";
import type { Env, Fields } from "../lib/values.ts";
import type { Check, CheckContext, LeverChecks, SettingCheckContext } from "./check.ts";
import type { Client, HookClient } from "./client.ts";
import type { Group, SharedConfig } from "./config.ts";
import type { Installer } from "./desired.ts";
import type { Effect, HookEvent } from "./event.ts";
import type { LeverProbe } from "./lever-probe.ts";
import type { PlanTrial } from "./lever-trial.ts";
import type { Project } from "./project.ts";

/** What a lever can cost besides money: nothing, some of the model's history, or a weaker model or effort. */
export type Risk = "none" | "context" | "quality";

/** Every hook call loads every descriptor, so all but the cheapest members are behind `load`. */
export interface Lever<Config extends SharedConfig = SharedConfig> {
  id: string;
  risk: Risk;
  /** The kinds of file that it keeps in the state folder. */
  stateFiles?: StateFile[];
  /** Whether the config switches it on. Absent for a lever that does nothing inside a client. */
  isOn?: (project: Project<Config>, event?: HookEvent) => boolean;
  /** Whether it is on and yet changes no request. Conversations that have only such levers are not compared. */
  onlyWatches?: (project: Project<Config>) => boolean;
  /** Whether an event could concern it. It is asked before the config is read. */
  reactsTo?: (event: HookEvent) => boolean;
  interceptor?: Interceptor<Config>;
  /** For one that saves nothing and that `optimize` still offers: the change, in the user's words. */
  offeredAs?: string;
  /** The keys that a one-line summary of the config shows. */
  summaryKeys?: string[];
  /** Whether a key describes an install's own files. A repository's install does not inherit such a key from the user. */
  belongsToInstall?: (key: string) => boolean;
  /** The values that replace a repository's, where those would need hook entries that the user's own install lacks. */
  limitToUserHooks?: (config: Config, user: Config) => Fields | undefined;
  load: {
    /** Its keys in the config. They are read at build time. */
    config?: (clients: Client[]) => Promise<TProperties>;
    /** Keys that `setup` settles for each client. They come first in the config, and `optimize --set` takes none. */
    setupConfig?: (clients: Client[]) => Promise<TProperties>;
    hook?: () => Promise<Reaction<Config>>;
    install?: (clients: Client[]) => Promise<Installer<Config>>;
    trial?: () => Promise<PlanTrial<Config>>;
    probe?: () => Promise<LeverProbe<Config>>;
    /** Its checks that need no hook, and so hold on a client that has only settings too. */
    settingChecks?: () => Promise<(context: SettingCheckContext<Config>) => Promise<Check[]>>;
    checks?: () => Promise<(context: CheckContext<Config>) => Promise<LeverChecks>>;
  };
}

/** The part of a lever that judges the agent's tool calls. It logs the same calls on both sides of the holdout. */
export interface Interceptor<Config> {
  /** Whether the config has it change calls. It then cannot work without the state folder or our instructions. */
  changesCalls: (config: Config) => boolean;
  /** Why it can only watch on this version of a client. Such a client is on neither side of the holdout. */
  findCap: (client: HookClient, version: string | undefined) => string | undefined;
  /** The values under which it only watches. */
  watchingValues: Fields;
}

/** A lever's answer to an event. Undefined lets the client go on as it would have. */
export type Reaction<Config extends SharedConfig> = (
  context: HookContext<Config>,
) => Promise<Effect | Effect[] | undefined>;

/** All that a lever is given about one event. */
export interface HookContext<Config extends SharedConfig = SharedConfig> {
  event: HookEvent;
  client: HookClient;
  /** The client's running version, if it says. */
  version: string | undefined;
  project: Project<Config>;
  /** The user's own config, on which no repository has any say. */
  readUserConfig(): Config;
  env: Env;
  /** The config asks for tool calls to be changed, and on this client they can only be watched. */
  isCapped: boolean;
  /** The conversation's side of the holdout. Undefined where there is no comparison. */
  group: Group | undefined;
  log(line: LogLine): void;
  /** The same, unless another registration of the hook has already seen this tool call. */
  logOnce(line: LogLine): void;
}

/** One line of the decision log, before its time and its author are added. */
export interface LogLine {
  outcome: string;
  rule: string;
  /** Words for a person, such as the tool's name or the cause of a fault. */
  text?: string;
  /** Written as `key=value`, so a value has no spaces. An undefined one is left out. */
  details?: Record<string, string | number | boolean | undefined>;
  /** The file that it is about. */
  target?: string;
}

/** `state_dir` can be a folder of the user's, so a kind of state file is known by its name and by how it starts. */
export interface StateFile {
  name: RegExp;
  start: RegExp;
  /** How long it is kept once idle. The default is a week. */
  days?: number;
}

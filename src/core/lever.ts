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
  /** The kinds of file that the lever keeps in the state folder. */
  stateFiles?: StateFile[];
  /** Whether the config switches the lever on. Absent for a lever that does nothing inside a client. */
  isOn?: (project: Project<Config>, event?: HookEvent) => boolean;
  /** Whether the lever is on but changes no request. Conversations with only such levers are not compared. */
  onlyWatches?: (project: Project<Config>) => boolean;
  /** Whether an event could concern the lever. It is called before the config is read. */
  reactsTo?: (event: HookEvent) => boolean;
  interceptor?: Interceptor<Config>;
  /** Describes the change to the user, for a lever that saves nothing and that `optimize` still offers. */
  offeredAs?: string;
  /** The keys that a one-line summary of the config shows. */
  summaryKeys?: string[];
  /** Whether a key describes an install's own files. A repository's install does not inherit such a key from the user. */
  belongsToInstall?: (key: string) => boolean;
  /** The values that replace a repository's, where those would need hook entries that the user's own install lacks. */
  limitToUserHooks?: (config: Config, user: Config) => Fields | undefined;
  load: {
    /** The lever's keys in the config. They are read at build time. */
    config?: (clients: Client[]) => Promise<TProperties>;
    /** Keys that `setup` settles for each client. They come first in the config, and `optimize --set` takes none. */
    setupConfig?: (clients: Client[]) => Promise<TProperties>;
    hook?: () => Promise<Reaction<Config>>;
    install?: (clients: Client[]) => Promise<Installer<Config>>;
    trial?: () => Promise<PlanTrial<Config>>;
    probe?: () => Promise<LeverProbe<Config>>;
    /** The lever's checks that need no hook, and so also apply to a client that has only settings. */
    settingChecks?: () => Promise<(context: SettingCheckContext<Config>) => Promise<Check[]>>;
    checks?: () => Promise<(context: CheckContext<Config>) => Promise<LeverChecks>>;
  };
}

/** The part of a lever that judges the agent's tool calls. It logs the same calls on both sides of the holdout. */
export interface Interceptor<Config> {
  /** Whether the config lets the lever change calls. The lever then needs the state folder and our instructions. */
  changesCalls: (config: Config) => boolean;
  /** Returns why the lever can only watch on this version of a client, which is then on neither side of the holdout. */
  findCap: (client: HookClient, version: string | undefined) => string | undefined;
  /** The config values under which the lever only watches. */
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
  /** Reads the user's own config, which no repository can change. */
  readUserConfig(): Config;
  env: Env;
  /** The config asks for tool calls to be changed, and on this client they can only be watched. */
  isCapped: boolean;
  /** The conversation's side of the holdout. Undefined where there is no comparison. */
  group: Group | undefined;
  log(line: LogLine): void;
  /** Logs a line, unless another registration of the hook has already seen this tool call. */
  logOnce(line: LogLine): void;
}

/** One line of the decision log, before its time and its author are added. */
export interface LogLine {
  outcome: string;
  rule: string;
  /** Words for a person, such as the tool's name or the cause of a fault. */
  text?: string;
  /** The details are written as `key=value`, so a value has no spaces. Undefined values are left out. */
  details?: Record<string, string | number | boolean | undefined>;
  /** The file that the line is about. */
  target?: string;
}

/** `state_dir` can be a folder of the user's, so a kind of state file is known by its name and by how it starts. */
export interface StateFile {
  name: RegExp;
  start: RegExp;
  /** How many days a file is kept after its last change. The default is a week. */
  days?: number;
}

/** A lever is one way to lower the bill. Commands are composed from the table of levers, and name none of them. */
import type { TProperties } from "@sinclair/typebox";
import type { Env } from "../lib/values.ts";
import type { CheckContext, LeverChecks } from "./check.ts";
import type { Client, HookClient } from "./client.ts";
import type { Group, Mode, SharedConfig } from "./config.ts";
import type { Installer } from "./desired.ts";
import type { Effect, HookEvent } from "./event.ts";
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
  load: {
    /** Its keys in the config. They are read at build time. */
    config?: (clients: Client[]) => Promise<TProperties>;
    hook?: () => Promise<Reaction<Config>>;
    install?: (clients: Client[]) => Promise<Installer<Config>>;
    trial?: () => Promise<PlanTrial<Config>>;
    checks?: () => Promise<(context: CheckContext<Config>) => Promise<LeverChecks>>;
  };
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
  /** The config's mode, lowered where the client's version or the holdout calls for it. */
  mode: Mode;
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

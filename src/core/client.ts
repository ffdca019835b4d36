/** A coding agent. Everything that is particular to one is reached through its descriptor. */
import type { ClientHome } from "../lib/home.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Agents, ClientSettings, HookEntry } from "./client-setup.ts";
import type { Compaction, Recall } from "./compaction.ts";
import type { Driver, OfflineDriver } from "./driver.ts";
import type { Hooks } from "./hooks.ts";
import type { Logs } from "./logs.ts";
import type { Meter } from "./meters.ts";
import type { Mod } from "./mod.ts";
import type { ModelSettings } from "./model-settings.ts";
import type { Contract } from "./prices.ts";
import type { Sessions } from "./sessions.ts";
import type { Telemetry } from "./telemetry.ts";

/**
 * What a client may be able to do. Each is loaded only when a command or a hook call needs it.
 * A capability that serves one lever, or the skill audit, is added to this interface by the `capability.ts` in that folder.
 */
export interface Capabilities {
  /** Lists the repository's own entries for our hook that the client will run, as far as a hook call can tell. */
  trust: (root: string, env: Env) => HookEntry[];
  logs: Logs;
  telemetry: Telemetry;
  sessions: Sessions;
  /** Reads the prices that the client's settings give to a conversation that started in `cwd`. */
  contracts: (env: Env) => (cwd: string | undefined) => Contract | undefined;
  settings: ClientSettings;
  agents: Agents;
  driver: OfflineDriver;
  mod: Mod;
  modelSettings: ModelSettings;
  compaction: Compaction;
  /** Reads back what the user asked for. It needs a client that lets a hook add context after a compaction. */
  recall: Recall;
}

export interface Client {
  id: string;
  name: string;
  /** The program that starts it. */
  executable?: string;
  /** The arguments that print its version, where `--version` does much more. */
  versionArgs?: string[];
  /** Set for a client that has never been run against this product. */
  unverified?: boolean;
  /**
   * What the client is billed for and does not log, as the end of the sentence "NAME does not log …". Reports show it.
   */
  unlogged?: string;
  /** Its short names for models, each with the id that it stands for. */
  aliases?: Record<string, string>;
  /** The meters that bound how the client's subscriptions count tokens, where API prices alone do not. */
  subscriptionMeters?: Meter[];
  /** The folder of the client's user settings. With it, `optimize` can apply the levers that are a setting. */
  home?: ClientHome;
  /** Every hook call needs this capability, so it alone is always loaded. */
  hooks?: Hooks;
  load: { [Name in keyof Capabilities]?: () => Promise<Capabilities[Name]> };
}

export interface HookClient extends Client {
  hooks: Hooks;
  /** The value of `--platform` in its hook entries, and the end of its config keys. Two clients can share one. */
  platform: string;
  /** The client's cheapest model, for simple work. */
  cheapModel: string;
  home: ClientHome;
  load: Omit<Client["load"], "driver"> & { driver?: () => Promise<Driver> };
}

/** One of a client's folders of user settings and logs. */
export interface Profile {
  folder: string;
  /** The command's environment, naming only this folder. */
  env: Env;
  /** Whether the command's own environment names this folder. Other profiles come from the install record. */
  isNamed: boolean;
  /** It was set up, and its folder is no longer there. */
  isMissing: boolean;
}

/** A client whose settings `optimize` can change. At user scope there is one for each of its profiles. */
export type Configurable = Client & { home: ClientHome; profile?: Profile };

/** A configurable client for which `setup` can also install hooks and agents. */
export type Installable = ClientWith<"settings" | "agents", HookClient> & { profile?: Profile };

/** A client, with these of its capabilities loaded. */
export type ClientWith<Name extends keyof Capabilities, Base = Client> = Base & Pick<Capabilities, Name>;

export function hasHooks<Base extends Client>(client: Base): client is Base & HookClient {
  return client.hooks !== undefined;
}

export function isInstallable(client: Configurable): client is Installable {
  return "settings" in client;
}

/** The config key of which each client has its own, such as `model_claude`. */
export function nameClientKey<Stem extends string>(stem: Stem, client: Client): `${Stem}_${string}` {
  return `${stem}_${hasHooks(client) ? client.platform : client.id}`;
}

/** Keeps the clients that have all of the named capabilities, and loads those capabilities. */
export async function loadCapabilities<Base extends Client, Name extends keyof Capabilities>(
  clients: Base[],
  ...names: Name[]
): Promise<ClientWith<Name, Base>[]> {
  const able = clients.filter(({ load }) => names.every((name) => load[name]));
  return Promise.all(
    able.map(async (client) => {
      const loaded: Fields = {};
      for (const name of names) loaded[name] = await client.load[name]?.();
      return { ...client, ...loaded } as ClientWith<Name, Base>;
    }),
  );
}

/** Resolves a model's short name to its id. Any other name is returned as it is. */
export function modelId({ aliases = {} }: Client, name: string): string {
  return Object.hasOwn(aliases, name) ? (aliases[name] ?? name) : name;
}

/** The client's short name for a model that is given by id or by that name. */
export function findAlias({ aliases = {} }: Client, model: string): string | undefined {
  return Object.entries(aliases).find((names) => names.includes(model))?.[0];
}

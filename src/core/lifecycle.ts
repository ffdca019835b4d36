import type { HookEntry } from "../changes/hook-entries.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Check } from "./check.ts";
import type { HookClient } from "./client.ts";
import type { Driver } from "./driver.ts";
import type { Logs } from "./logs.ts";

/** What the commands know about a client. Names are relative to the repository; paths in the user's home are absolute. */
export interface Lifecycle {
  adapter: HookClient;
  executable: string;
  /** Set for a client that has never been run against this product. */
  unverified?: boolean;
  home(env: Env): string;
  /** For an executable that is only a launcher: the newer release that it would run for this user, if any. */
  findCachedRelease?(launcherVersion: string, env: Env): CachedRelease | undefined;

  registration: Registration;
  /** Every place where hooks for this client may have been put. */
  hookFiles(root: string, env: Env): HookFile[];
  /** Where optimize.sh registered itself although the client never looks there. */
  unloadedHookFiles?: string[];

  agentFolder: string;
  /** Every folder from which it loads agents, the one that wins a clash of names first. */
  agentFolders(env: Env): string[];
  readerFile: string;
  coordinatorFile?: string;
  /** Where two clients share agent files, the one whose form of them suits both. */
  writesSharedAgents?: boolean;
  /** Where it loads a repository's skills from, if it can be routed. */
  skillFolder?: string;
  /** For a client that delegates only when told to. It reads the first that exists. */
  instructionFiles?: string[];
  instructionLimit?: InstructionLimit;
  /** In a linked worktree it takes the main checkout's hooks in place of the worktree's, or falls back on its agents. */
  fromMainCheckout?: "hooks" | "agents";
  reader(model: ModelValue): string;
  modelValue(model: string): ModelValue;
  /** The worker's default model on a version that lacks the adapter's. */
  olderDefaultModel?(version: string): string | undefined;
  /** Cheap models to offer. */
  models: string[];
  /** Other clients' names for models, which this one would send on as they are. */
  foreignModels: RegExp;

  readLimit: string;
  /** What the user must still do after setup. */
  nextSteps: string[];
  /** Settings and trust that decide whether our hook runs. */
  checks(context: CheckContext): Check[];
  /** Absent where the client cannot be run from a command line. */
  driver?: Driver;
  /** Absent where it logs no usage that can be read. */
  usage?: Logs;
  /** Its probe record: the file, and its name in there. */
  fixtureFile: string;
  fixtureClient: string;
}

export interface CachedRelease {
  version: string;
  /** The variables that make the launcher run it from a scratch home too. */
  env: Env;
}

/** A model, or names for it in order of preference. */
export type ModelValue = string | string[];

/** The setting that says how many bytes of an instruction file a client reads. */
export interface InstructionLimit {
  key: string;
  defaultBytes: number;
  /** The repository's TOML settings, which win over the user's. */
  file: string;
  userSettings(env: Env): Fields;
}

export interface Registration {
  file: string;
  event: string;
  entry: Fields;
  /** The matcher that an earlier release wrote, which setup brings up to date. */
  formerMatcher?: string;
  /** The post-tool entry, which only outline mode has. */
  after: ExtraEntry;
  /** Outline mode's entries for whole-file writes, where the gate's own does not see them. */
  writes?: ExtraEntry[];
  /** The entries that only the router has. */
  routing?: ExtraEntry[];
  /** What a new file holds apart from its hooks. */
  skeleton: Fields;
  /** What to tell the user when removing our entry moves later ones. */
  onShift?: string;
}

export interface ExtraEntry {
  event: string;
  entry: Fields;
}

export interface HookFile {
  path: string;
  /** Why the client does not load it, if it does not. */
  dead?: string;
}

export interface CheckContext {
  root: string;
  cwd: string;
  env: Env;
  /** Our entries in the registration's file: the pre-tool one, then those that the config calls for. */
  entries: HookEntry[];
}

/**
 * What `setup` and `doctor` know about a client: its settings and its agents. A name is relative to the repository,
 * and a path in the user's home is absolute.
 */
import type { Env, Fields } from "../lib/values.ts";
import type { Check } from "./check.ts";
import type { PolicyTarget } from "./rollout.ts";

export interface ClientSettings {
  /** The file in which setup registers our hook. */
  hookFile: HookFile;
  /** Every file in which hooks for this client may have been put. */
  listHookSources(root: string, env: Env): HookSource[];
  /** The folder from which it loads a repository's skills. */
  skillFolder?: string;
  /** Set for a client that delegates only when its instructions tell it to. */
  instructions?: InstructionFiles;
  /**
   * What the client takes from the main checkout when it runs in a linked worktree: the hooks, which replace the
   * worktree's, or the agents, as a fallback.
   */
  fromMainCheckout?: "hooks" | "agents";
  /** What the user must still do after setup. */
  nextSteps: string[];
  /** Checks the settings and the trust records that decide whether our hook runs. */
  check(context: SettingsContext): Check[];
  /** Files that are installed as they are, by name, such as those of a plugin. */
  ownFiles?: Record<string, string>;
  /** Where the `policy` command puts an organisation's settings for this client. */
  policy?: PolicyTarget;
  /** Returns the members that differ for a user-wide install. */
  forUser(env: Env): Partial<ClientSettings>;
  /** The file that holds the client's probe record, and its name in that file, if its id does not give them. */
  probeRecord?: { file: string; client: string };
}

/** When a client calls our hook. Levers say which triggers they want, and each client says how one is registered. */
export type Trigger =
  | "before_tool"
  | "after_read"
  | "before_write"
  | "before_spawn"
  | "before_prompt"
  | "session_end"
  | "session_start"
  | "before_compaction";

export interface HookFile {
  name: string;
  /**
   * The first registration is the base entry, for `before_tool`. A trigger has no registration if the client lacks that
   * trigger, or if the base entry already sees those calls.
   */
  registrations: [Registration, ...Registration[]];
  /** What a new file holds apart from its hooks. */
  skeleton: Fields;
  /** What to tell the user when removing our entry moves later ones. */
  onShift?: string;
}

/** An entry as setup writes it into a hook file. */
export interface Registration {
  trigger: Trigger;
  event: string;
  entry: Fields;
  /** The matchers that earlier releases wrote, which setup brings up to date. */
  formerMatchers?: string[];
}

/** A handler as it was found in a hook file. */
export interface HookEntry {
  event: string;
  /** The index of the handler's group in the event's list. `index` is its position inside a nested group. */
  group: number;
  index: number | undefined;
  matcher: string | undefined;
  handler: unknown;
  command: string;
  /** `custom` runs our binary in some way that setup did not write. */
  kind: "ours" | "optimize.sh" | "custom" | "other";
}

/** A handler that runs our binary, with the registration that it stands for. */
export type OwnEntry = HookEntry & { registration: Registration | undefined };

export interface HookSource {
  path: string;
  /** Why the client does not load it, if it does not. */
  dead?: string;
}

export interface InstructionFiles {
  /** The client reads the first of these that exists. */
  names: string[];
  /** The client reads these files in full, whatever its size limit. */
  isReadWhole?: boolean;
  /** The setting that limits how many bytes of the instruction file the client reads. */
  limitKey: string;
  defaultBytes: number;
  /** The repository's TOML settings, which win over the user's. */
  settingsFile: string;
  readUserSettings(env: Env): Fields;
}

export interface SettingsContext {
  root: string;
  cwd: string;
  env: Env;
  /** Those of our entries in the hook file that the config calls for. */
  entries: OwnEntry[];
}

export interface Agents {
  /** Where setup puts agents, in the repository or in the user's home. */
  folder: string;
  userFolder(env: Env): string;
  /** Lists every folder from which the client loads agents. If two agents share a name, the earlier folder wins. */
  listFolders(env: Env): string[];
  /** What follows an agent's name in the name of its file. */
  extension: string;
  /** The client shares its agent files with another client, and writes them in a form that both can read. */
  writesSharedFiles?: boolean;
}

/** A model, or names for it in order of preference. */
export type ModelValue = string | string[];

/** What the skill audit needs from a client. */

import type { ClientWith } from "../core/client.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { Frontmatter } from "../outline/markdown-parts.ts";

declare module "../core/client.ts" {
  interface Capabilities {
    skills: SkillHost;
  }
}

/** A Markdown file with frontmatter, as the client reads it. Line ends are LF. */
export interface SkillDocument {
  fields: Fields;
  frontmatter: Frontmatter | undefined;
  /** The client could not parse the frontmatter, and goes on as if there were none. */
  lost: boolean;
  body: string;
  bodyLine: number;
}

export interface Skill {
  name: string;
  /** A second name, from the frontmatter, that the listing shows in brackets. */
  alias?: string;
  kind: "skill" | "command";
  source: "managed" | "user" | "project" | "plugin" | "path";
  path: string;
  /** The repository whose plugin manifest or marketplace gave the path. */
  namedBy?: string;
  /** The folder of the skill's bundled files. A skill that is a single file has none. */
  folder?: string;
  document: SkillDocument;
  /** What follows the skill's name in the listing, before the cap is applied. */
  text: string;
  /** False where the text is a stand-in for a missing description. */
  described: boolean;
  hidden?: SettingCause;
  nameOnly?: SettingCause;
  /** Nobody can invoke the skill. */
  disabled?: boolean;
}

export interface SettingCause {
  why: string;
  file: string;
  line: number;
}

/** A file that the client would not load, or that could not be read. */
export interface Skipped {
  path: string;
  why: string;
}

export interface FoundSkills {
  /** The skills are in the listing's order. */
  skills: Skill[];
  skipped: Skipped[];
}

/** A skill that is built into the client. Only the size of its entry is known. */
export interface Builtin {
  name: string;
  chars: number;
  /** The width that the budget counts, if it differs from the length. A line break inside an entry has no width. */
  width?: number;
}

/** Text other than skills that goes with every request, unless `unless` says why it does not. */
export interface AlwaysOnText {
  kind: "instructions" | "import" | "rule" | "memory" | "agent";
  path: string;
  /** Undefined for a file that cannot be read. */
  text: string | undefined;
  unless?: string;
  /** An instruction file's text at its own line numbers, with what is not sent blanked out. */
  source?: Pick<SkillDocument, "body" | "bodyLine">;
  /** The repository whose instruction file imports this text. */
  namedBy?: string;
}

export interface Sourced<T> {
  value: T;
  /** Where the value came from: a flag, a variable, a file, or "default". */
  source: string;
}

export interface ListingDefaults {
  max_desc_chars: number;
  budget_fraction: number;
}

/** The client as it would start in one folder, with its settings read. */
export interface Launch {
  model: Sourced<string> | undefined;
  maxDescChars: Sourced<number> | undefined;
  budgetFraction: Sourced<number> | undefined;
  budgetChars: Sourced<number> | undefined;
  /** Settings files that the client ignores. */
  skipped: Skipped[];
  modelId(name: string): string;
  windowOf(model: string): { tokens: number; charsPerToken: number };
  discover(): FoundSkills;
  /** The skills at or under these paths, as they would be listed if they were installed. */
  collect(paths: string[]): FoundSkills;
  /** The instruction files among these paths, with their imports. With no path, all that the client loads here. */
  listAlwaysOnText(paths: string[]): AlwaysOnText[];
  /** Returns the built-in skills that the client would list beside these skills. */
  listedBuiltins(builtins: Builtin[], skills: Skill[]): Builtin[];
  /** Returns a skill's priority. Skills with a higher one are the first to keep their descriptions. */
  rank(name: string): number;
}

/** A listing that the client really sent. */
export interface Recording {
  entries: { name: string; line: string }[];
  cwd: string | undefined;
  time: number;
}

export interface SkillHistory {
  invocations: Map<string, number>;
  /** The newest recorded listing of each folder. */
  recordings: Recording[];
}

export interface ClientInstall {
  path: string;
  /** False for an install that has no program to run from here. */
  runnable: boolean;
  version: string | undefined;
  defaults: Partial<ListingDefaults>;
}

export type ExactCount = (texts: string[]) => Promise<number[]>;

/** All that the audit knows about a client that lists skills. */
export interface SkillHost {
  /** The id and the name of the client. */
  id: string;
  name: string;
  /** The version that `defaults` and `builtins` were measured on. */
  version: string;
  defaultModel: string;
  defaults: ListingDefaults;
  builtins: Builtin[];
  /** Whether a built-in can lose its description, as a user's skill can. */
  isDemotable(builtin: string): boolean;
  clients: ClientWith<"logs">[];
  /** The name of the folder under which a repository's skills are installed. */
  projectFolder: string;
  /** How to keep a skill out of the listing and still invoke it, as a phrase that follows "Remove it, or". */
  howToUnlist: string;
  home(env: Env): string;
  /** Counts tokens at the provider, with the user's credentials. Throws at once if there are none. */
  openExactCounter(model: string, env: Env): ExactCount;
  launch(cwd: string, env: Env): Launch;
  history(env: Env, since: number): SkillHistory;
  install(env: Env): Promise<ClientInstall | undefined>;
  /** Runs the client offline on copies of these skills. */
  capture(install: ClientInstall, skills: Skill[], maxDescChars: number, env: Env): Promise<Recording | undefined>;
}

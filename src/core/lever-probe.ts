/**
 * How a lever shows that the installed client can carry out its whole mechanism. Unlike a trial, a probe runs on a
 * repository's install, and its findings are kept for `doctor`.
 */
import type { Scratch } from "../lib/scratch.ts";
import type { Env, Fields } from "../lib/values.ts";
import type { FileReader } from "./check.ts";
import type { Installable } from "./client.ts";
import type { SharedConfig } from "./config.ts";
import type { Project } from "./project.ts";

export interface LeverProbe<Config extends SharedConfig> {
  /** For the `probe` command. A live probe also runs a small task with the user's account. */
  run: (context: ProbeContext<Config>, client: Installable, isLive: boolean) => Promise<ProbeReport>;
  /** For `optimize`, in place of a trial. Undefined if the chosen values need no probe. */
  confirm: (context: ProbeContext<Config>, choice: ProbedChoice<Config>) => Promise<ProbeConfirmation | undefined>;
}

export interface ProbeContext<Config extends SharedConfig> {
  project: Project<Config>;
  env: Env;
  files: FileReader;
  listInstalled(): Installable[];
  showProgress(text: string): void;
  /** Makes the scratch folder's repository, with these files and a real install. */
  setUpTrial(scratch: Scratch, request: TrialRequest, files: Record<string, string>): Promise<void>;
}

export interface TrialRequest {
  client: Installable;
  flags: RunFlagValues;
  settings: Fields;
}

/** What was given for the levers' run flags, by the flags' names. */
export type RunFlagValues = Record<string, string | undefined>;

export interface ProbeReport {
  /** The probe record of this run. Undefined if the client could not be run. */
  findings?: Fields;
  /** The record to store. Undefined if the stored record already holds these findings. */
  fixture?: Fields;
  lines: [label: string, value: string][];
  failure: string | undefined;
}

export interface ProbedChoice<Config> {
  client: Installable;
  version: string | undefined;
  values: Fields;
  /** The user's config, with all of the plan's values. */
  config: Config;
}

export interface ProbeConfirmation extends Pick<ProbeReport, "fixture"> {
  result: "confirmed" | "failed";
  evidence: string;
  /** The chosen values, and any that this client needs besides. */
  values: Fields;
}

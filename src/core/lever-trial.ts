/**
 * How a lever shows that it works in the installed client. Before `optimize` changes anything, it runs that client
 * offline in a scratch home, once without the chosen levers and once with them, and each lever judges the requests.
 */
import type { Env, Fields } from "../lib/values.ts";
import type { ClientWith } from "./client.ts";
import type { Answer, ModelRequest } from "./driver.ts";

/**
 * Plans a lever's trial. Returns undefined if one offline prompt cannot show the effect. The lever is then applied, and
 * reported as unconfirmed.
 */
export type PlanTrial<Config> = (
  context: TrialContext<Config>,
) => LeverTrial | undefined | Promise<LeverTrial | undefined>;

export interface TrialContext<Config> {
  client: ClientWith<"driver">;
  version: string | undefined;
  /** The user's own environment, which is not passed to the trial's runs. */
  env: Env;
  /** The config of the second run, with the lever's values. No conversation of a trial is in a holdout. */
  config: Config;
}

export interface LeverTrial {
  /** Levers with the same needs, or none, share one pair of runs. Each further pair takes seconds. */
  needs?: TrialNeeds;
  /** Compares the two runs. Returns undefined if the first did not show what the lever is meant to stop. */
  judge(before: TrialRun, after: TrialRun): TrialVerdict | undefined;
}

/** How both runs differ from the default: one prompt, no terminal, an API key, and the default model and settings. */
export interface TrialNeeds {
  prompt?: string;
  /** The model's answers in the main thread. Once they run out it says "Done.". */
  answers?: Answer[];
  /** The input tokens to report for the main thread's first requests. An entry of 0 keeps the real size. */
  inputTokens?: number[];
  /** Added to the client's arguments and environment. */
  args?: string[];
  env?: Env;
  /** Files to write in the scratch home, such as settings, by path. The text is prepended if the file exists. */
  homeFiles?: Record<string, string>;
  /** These replace the chosen values of the same keys, where those name things that a scratch home lacks. */
  standIns?: Fields;
}

export interface TrialRun {
  /** The main thread's requests, of which there is at least one, and the subagents'. */
  main: [ModelRequest, ...ModelRequest[]];
  worker: ModelRequest[];
  /** The requests that are not turns, such as one for a title. */
  other: ModelRequest[];
}

export interface TrialVerdict {
  works: boolean;
  /** What was seen, in the user's words: "the first request fell from 21,400 to 13,900 tokens". */
  evidence: string;
}

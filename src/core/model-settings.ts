/** How a client is told which model and effort to use. */
import type { Env } from "../lib/values.ts";
import type { ClientSetting } from "./desired.ts";
import type { ClientSetup } from "./logs.ts";

/** The levels of effort, from least to most. */
export const EFFORTS = ["low", "medium", "high", "xhigh", "max", "ultra"] as const;

export type Effort = (typeof EFFORTS)[number];

/** Each setting's name is also the id of the lever that changes it. */
export type ModelSetting = "model" | "effort" | "subagent_model";

type SettingPlace = Omit<ClientSetting, "value">;

export interface ModelSettings {
  /** The model of the middle tier, as the client's settings name it. */
  middleModel: string;
  /**
   * Replaces `middleModel` where that depends on the provider. It returns undefined if no model suits every
   * conversation.
   */
  findMiddleModel?(setups: ClientSetup[]): string | undefined;
  /** For a client that names a model with its provider: one that a trial can reach, other than the one that it starts on. */
  trialModel?: string;
  /** The only agents that the client's setting for subagents applies to. */
  subagents?: readonly string[];
  /** The effort of the default model, where the logs name none. */
  defaultEffort: Effort;
  /** The variable with which the mod gives one conversation its subagents' model. */
  subagentVariable?: string;
  /** Returns where the user's own settings hold this setting, or the flag to pass if no setting works. */
  locate(setting: ModelSetting, env: Env): (SettingPlace & { others?: SettingPlace[] }) | { flag: string } | undefined;
  /** The value that somebody has chosen, the file or variable that holds it, and whether that is where `locate` points. */
  findChosen(
    setting: ModelSetting,
    env: Env,
    cwd?: string,
  ): { value: unknown; source: string; isReplaceable: boolean } | undefined;
}

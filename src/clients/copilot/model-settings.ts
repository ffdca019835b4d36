import type { ModelSetting, ModelSettings } from "../../core/model-settings.ts";

/** These are flags, since the user settings did not change the effort in every mode, and none covers all subagents. */
const FLAGS: Partial<Record<ModelSetting, { flag: string }>> = {
  model: { flag: "--model" },
  effort: { flag: "--reasoning-effort" },
};

export const copilotModelSettings: ModelSettings = {
  middleModel: "claude-sonnet-5.5",
  defaultEffort: "medium",
  locate: (setting) => FLAGS[setting],
  findChosen: () => undefined,
};

import type { ModelSetting, ModelSettings } from "../../core/model-settings.ts";

/** Its user settings did not change the effort in every mode, and it has no one setting for all subagents. */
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

import type { Group } from "../command.ts";

export const skillsGroup: Group = {
  name: "skills",
  description: "Show what each skill costs, tier by tier, and where to cut",
  commands: [],
};

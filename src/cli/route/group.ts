import type { Group } from "../command.ts";
import { assignmentCommand } from "./assignment.ts";
import { explainCommand } from "./explain.ts";
import { cleanupCommand, statusCommand, updateCommand } from "./state.ts";

export const routeGroup: Group = {
  name: "route",
  description: "Explain and look after the prompt router",
  commands: [explainCommand, statusCommand, assignmentCommand, cleanupCommand, updateCommand],
};

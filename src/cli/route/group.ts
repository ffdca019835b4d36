import { defineGroup } from "../command.ts";

export const routeGroup = defineGroup({
  name: "route",
  description: "Explain and look after the prompt router",
  example: 'route explain "Fix the typo in README.md"',
  commands: {
    explain: async () => (await import("./explain.ts")).explainCommand,
    status: async () => (await import("./state.ts")).statusCommand,
    assignment: async () => (await import("./assignment.ts")).assignmentCommand,
    cleanup: async () => (await import("./state.ts")).cleanupCommand,
    update: async () => (await import("./state.ts")).updateCommand,
  },
});

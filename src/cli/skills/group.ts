import { defineGroup } from "../command.ts";

export const skillsGroup = defineGroup({
  name: "skills",
  description: "Show what each skill costs, tier by tier, and where to cut",
  example: "skills scan --sessions 400 --model sonnet",
  commands: {
    scan: async () => (await import("./scan.ts")).scanCommand,
    audit: async () => (await import("./audit.ts")).auditCommand,
    budget: async () => (await import("./budget.ts")).budgetCommand,
    snapshot: async () => (await import("./snapshot.ts")).snapshotCommand,
    diff: async () => (await import("./diff.ts")).diffCommand,
    watch: async () => (await import("./watch.ts")).watchCommand,
    report: async () => (await import("./report.ts")).reportCommand,
    setup: async () => (await import("./setup.ts")).setupCommand,
    calibrate: async () => (await import("./calibrate.ts")).calibrateCommand,
  },
});

import type { Group } from "../command.ts";
import { auditCommand } from "./audit.ts";
import { budgetCommand } from "./budget.ts";
import { calibrateCommand } from "./calibrate.ts";
import { diffCommand } from "./diff.ts";
import { reportCommand } from "./report.ts";
import { scanCommand } from "./scan.ts";
import { setupCommand } from "./setup.ts";
import { snapshotCommand } from "./snapshot.ts";
import { watchCommand } from "./watch.ts";

export const skillsGroup: Group = {
  name: "skills",
  description: "Show what each skill costs, tier by tier, and where to cut",
  commands: [
    scanCommand,
    auditCommand,
    budgetCommand,
    snapshotCommand,
    diffCommand,
    watchCommand,
    reportCommand,
    setupCommand,
    calibrateCommand,
  ],
};

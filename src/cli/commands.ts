import { benchmarkCommand } from "./benchmark.ts";
import type { Command, Group } from "./command.ts";
import { completionsCommand } from "./completions.ts";
import { countCommand } from "./count.ts";
import { demoCommand } from "./demo.ts";
import { doctorCommand } from "./doctor.ts";
import { explainCommand } from "./explain.ts";
import { forecastCommand } from "./forecast.ts";
import { hookCommand } from "./hook.ts";
import { inspectCommand } from "./inspect.ts";
import { outlineCommand } from "./outline.ts";
import { probeCommand } from "./probe.ts";
import { removeCommand } from "./remove.ts";
import { reportCommand } from "./report.ts";
import { routeGroup } from "./route/group.ts";
import { setupCommand } from "./setup.ts";
import { skillsGroup } from "./skills/group.ts";
import { disableCommand, enableCommand } from "./toggle.ts";

export const COMMANDS: (Command | Group)[] = [
  demoCommand,
  forecastCommand,
  inspectCommand,
  setupCommand,
  probeCommand,
  doctorCommand,
  explainCommand,
  outlineCommand,
  countCommand,
  reportCommand,
  benchmarkCommand,
  skillsGroup,
  routeGroup,
  disableCommand,
  enableCommand,
  removeCommand,
  hookCommand,
];

COMMANDS.push(completionsCommand(COMMANDS));

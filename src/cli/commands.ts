import type { CommandTable } from "./command.ts";

/** Every command, in the order of the help. A hook call reads these names, so each command is loaded only when used. */
export const COMMANDS: CommandTable = {
  demo: async () => (await import("./demo/command.ts")).demoCommand,
  forecast: async () => (await import("./forecast.ts")).forecastCommand,
  inspect: async () => (await import("./inspect.ts")).inspectCommand,
  setup: async () => (await import("./setup.ts")).loadSetupCommand(),
  probe: async () => (await import("./probe.ts")).probeCommand,
  doctor: async () => (await import("./doctor.ts")).doctorCommand,
  explain: async () => (await import("./explain.ts")).explainCommand,
  outline: async () => (await import("./outline.ts")).outlineCommand,
  count: async () => (await import("./count.ts")).countCommand,
  report: async () => (await import("./report.ts")).reportCommand,
  benchmark: async () => (await import("./benchmark.ts")).benchmarkCommand,
  skills: async () => (await import("./skills/group.ts")).skillsGroup,
  route: async () => (await import("./route/group.ts")).routeGroup,
  disable: async () => (await import("./toggle.ts")).disableCommand,
  enable: async () => (await import("./toggle.ts")).enableCommand,
  remove: async () => (await import("./remove.ts")).removeCommand,
  statusline: async () => (await import("./statusline.ts")).statusLineCommand,
  hook: async () => (await import("./hook.ts")).hookCommand,
  completions: async () => (await import("./completions.ts")).completionsCommand,
};

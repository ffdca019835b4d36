import type { CommandTable } from "./command.ts";

/** Every command, under its heading in the help. A hook call reads these names, so each is loaded only when used. */
export const COMMANDS_BY_HEADING: Record<string, CommandTable> = {
  "EVERY DAY": {
    status: async () => (await import("./status.ts")).statusCommand,
    report: async () => (await import("./report.ts")).reportCommand,
    limits: async () => (await import("./limits.ts")).limitsCommand,
    forecast: async () => (await import("./forecast.ts")).forecastCommand,
    optimize: async () => (await import("./optimize/command.ts")).optimizeCommand,
    policy: async () => (await import("./policy.ts")).policyCommand,
    skills: async () => (await import("./skills/group.ts")).skillsGroup,
    demo: async () => (await import("./demo/command.ts")).demoCommand,
  },
  "INSTALL AND CHECK": {
    setup: async () => (await import("./setup.ts")).loadSetupCommand(),
    install: async () => (await import("./install.ts")).installCommand,
    doctor: async () => (await import("./doctor.ts")).doctorCommand,
    inspect: async () => (await import("./inspect.ts")).inspectCommand,
    probe: async () => (await import("./probe.ts")).probeCommand,
    disable: async () => (await import("./toggle.ts")).disableCommand,
    enable: async () => (await import("./toggle.ts")).enableCommand,
    remove: async () => (await import("./remove.ts")).removeCommand,
  },
  "LOOK CLOSER": {
    explain: async () => (await import("./explain.ts")).explainCommand,
    outline: async () => (await import("./outline.ts")).outlineCommand,
    count: async () => (await import("./count.ts")).countCommand,
    benchmark: async () => (await import("./benchmark.ts")).benchmarkCommand,
    route: async () => (await import("./route/group.ts")).routeGroup,
  },
  "FOR CLIENTS AND SHELLS": {
    statusline: async () => (await import("./statusline.ts")).statusLineCommand,
    hook: async () => (await import("./hook.ts")).hookCommand,
    completions: async () => (await import("./completions.ts")).completionsCommand,
  },
};

export const COMMANDS: CommandTable = Object.assign({}, ...Object.values(COMMANDS_BY_HEADING));

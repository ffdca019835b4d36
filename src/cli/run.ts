import { runCommand, runMain } from "citty";
import { description, name, version } from "../../package.json";
import { messageOf, UserError } from "../lib/errors.ts";
import { type Command, defineGroup } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { respellFlags } from "./flags.ts";
import { showHelp } from "./help.ts";
import type { OldFlags } from "./old-flags.ts";
import { messages } from "./output.ts";
import { isInteractive } from "./prompt.ts";

const PROGRAM = defineGroup({
  name: "",
  description: `${description}. On a terminal, ${name} alone shows where your money went, and what to do next`,
  example: "report --all-projects --since 30d",
  commands: COMMANDS,
});

/** This is the one place where errors are caught. With optimize.sh's flags, the exit code is always 0. */
export async function runCli(argv: string[], oldFlags: OldFlags | undefined): Promise<void> {
  Bun.unsafe.setJITPolicy(1);
  // Exiting runs the handlers that stop a client and delete its scratch folder.
  process.on("SIGINT", () => process.exit(130));
  process.on("SIGTERM", () => process.exit(143));
  try {
    if (process.platform === "win32") await prepareWindows();
    if (oldFlags) await (await import("./old-modes.ts")).runOldMode(oldFlags);
    else await dispatch(argv[0] === "help" ? [...argv.slice(1), "--help"] : argv);
    if (!oldFlags && isInteractive() && !argv.includes("--version")) (await import("./install.ts")).remindOfRunner();
  } catch (error) {
    messages.error(`${name}: ${messageOf(error)}`);
    if (!oldFlags) process.exitCode = error instanceof UserError ? error.exitCode : 1;
  }
}

async function prepareWindows(): Promise<void> {
  // Windows spells the variable Path and ignores the case, but a copy of the environment does not.
  const { PATH } = process.env;
  delete process.env.Path;
  process.env.PATH = PATH ?? "";
  for (const note of (await import("../install/former-files.ts")).moveFormerFiles(Bun.env)) messages.info(note);
}

async function dispatch(argv: string[]): Promise<void> {
  if (argv.length === 0 && isInteractive()) {
    await (await import("./wizard/menu.ts")).runWizard();
  } else if (argv[0] === "--version" || argv[0] === "-v") {
    console.log(version);
  } else if (argv.includes("--help") || argv.includes("-h")) {
    // runMain answers every error with a stack trace and exit code 1, so it is used only for help.
    await runMain(PROGRAM, { rawArgs: argv, showUsage: (command) => showHelp(command as unknown as Command) });
  } else {
    await runCommand(PROGRAM, { rawArgs: respellFlags(argv) });
  }
}

/** What a terminal gets with no arguments: the bill and one next step. The menu is shown on request, or where there is no bill. */
import { installedClients } from "../../install/installation.ts";
import { openCurrentInstallation } from "../context.ts";
import { suggestNextStep } from "../next-step.ts";
import { printAligned, printHeading, printParagraph, say } from "../output.ts";
import { ask } from "../prompt.ts";
import { askForBenchmark, askForSetup, askWhatToExplain, askWhatToRemove, runNamed } from "./questions.ts";
import type { Welcome } from "./welcome.ts";
import { showWelcome } from "./welcome.ts";

interface MenuItem {
  name: string;
  summary: string;
  /** Runs the item. Without it, the command of the same name runs with no flags. */
  start?(welcome: Welcome): Promise<void>;
}

/** The first eight have documented numbers, so a new item goes at the end. */
const MENU: MenuItem[] = [
  { name: "inspect", summary: "see which coding agents and add-ons are here" },
  { name: "setup", summary: "install, after showing every change", start: askForSetup },
  { name: "doctor", summary: "check that the install works" },
  { name: "explain", summary: "see what happens when the model reads a file", start: askWhatToExplain },
  { name: "benchmark", summary: "pay for test tasks, to compare with and without", start: askForBenchmark },
  { name: "report", summary: "see the whole bill and its causes", start: (at) => runNamed("report", at.scopeFlags) },
  { name: "disable", summary: "switch off, and stay installed" },
  { name: "remove", summary: "uninstall", start: askWhatToRemove },
  { name: "status", summary: "see what is on, today's spend and the savings" },
  { name: "forecast", summary: "see what a change would save", start: (at) => runNamed("forecast", at.scopeFlags) },
  { name: "skills", summary: "see what each of your skills costs", start: () => runNamed("skills scan") },
  { name: "demo", summary: "watch it work on a made-up project, for free" },
  { name: "enable", summary: "switch back on" },
  { name: "optimize", summary: "lower the bill, after showing every change" },
];

export async function runWizard(): Promise<void> {
  const welcome = await showWelcome();
  const next = suggestNextStep({ ...welcome, isSetUp: await isSetUp() });
  if (!welcome.hasSpend) {
    printHeading("What do you need?");
    showMenu();
  }
  say();
  printParagraph(`Press Enter for ${next.command}: ${next.reason}.`, "bold");
  const question = `Or type ${welcome.hasSpend ? "? for the menu, " : ""}1-${MENU.length} or a name:`;
  for (;;) {
    const typed = await ask(question, next.command, (given) =>
      given === "?" || findItem(given) ? undefined : "That is not on the list.",
    );
    const item = findItem(typed);
    if (item) return item.start ? item.start(welcome) : runNamed(item.name);
    showMenu();
  }
}

/**
 * Whether any client is set up. An install that cannot be opened counts too, so that `status` is suggested to explain
 * it.
 */
function isSetUp(): Promise<boolean> {
  return openCurrentInstallation()
    .then((installation) => installedClients(installation).length > 0)
    .catch(() => true);
}

function showMenu(): void {
  printAligned(
    undefined,
    MENU.map((item, index) => [labelItem(item, index), item.summary]),
  );
}

function labelItem({ name }: MenuItem, index: number): string {
  return `${`${index + 1}`.padStart(3)}. ${name}`;
}

function findItem(typed: string): MenuItem | undefined {
  return MENU.find(({ name }, index) => [name, `${index + 1}`].includes(typed.toLowerCase()));
}

import { locateProblems } from "../config/problems.ts";
import { openProject } from "../config/project.ts";
import { type Report, readReport } from "../reads/report.ts";
import { plural, printable } from "../text.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { heading, printJson, say } from "./output.ts";

export const reportCommand = defineCommand({
  name: "report",
  description: "Count the logged decisions, and list the files most often caught",
  example: "report --json",
  args: { config: FLAGS.config, json: FLAGS.json },
  async run(args) {
    const project = openProject(process.cwd(), args.config);
    for (const { message } of locateProblems(project)) console.warn(printable(message));
    const report = await readReport(project.logPath);
    if (args.json) printJson(report);
    else renderReport(report, project.root);
    return 0;
  },
});

export function renderReport({ decisions, files, skipped_lines: skipped }: Report, root: string): void {
  const row = (name: string, count: string | number): void => say(`${name.padEnd(20)} ${`${count}`.padStart(5)}`);
  row("outcome", "count");
  row("-".repeat(20), "-".repeat(5));
  for (const [outcome, count] of Object.entries(decisions)) row(outcome, count);
  if (Object.keys(decisions).length === 0) say("No decision has been logged.");
  if (files.length > 0) heading("Files most often caught");
  for (const { path, count } of files) {
    say(`${`${count}`.padStart(5)}  ${path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path}`);
  }
  if (skipped > 0) {
    heading(`Skipped ${plural(skipped, "line that is not a log line", "lines that are not log lines")}.`);
  }
}

import type { Check } from "../core/check.ts";
import { type Diagnosis, diagnose, type FailedCheck, listProblems } from "../doctor/doctor.ts";
import { plural } from "../lib/text.ts";
import { listUsedClients } from "../status/status.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { clientsFor, here } from "./context.ts";
import { heading, paragraph, printJson, type Style, say, table } from "./output.ts";

/** With the gap between columns, the value starts in column 27, as optimize.sh's doctor had it. */
const LABEL_WIDTH = 24;
const STYLES: Record<FailedCheck["status"], Style> = { broken: "red", warning: "yellow", note: "dim" };

export const doctorCommand = defineCommand({
  name: "doctor",
  description: "Check the install, with a fix for each problem. Exits 1 if something is broken",
  example: "doctor --client claude --verbose",
  args: {
    scope: FLAGS.scope,
    client: FLAGS.clients,
    verbose: { type: "boolean", description: "Also print every check that passed" },
    json: FLAGS.json,
  },
  async run(args, repeated) {
    const installation = await here(args.scope);
    // A client that is asked about by name is one that the user means to use.
    const options = repeated.client ? {} : { listUsedClients: () => listUsedClients(installation.project) };
    const diagnosis = await diagnose(installation, clientsFor(repeated.client, installation), options);
    if (args.json) printJson(diagnosis);
    else printDiagnosis(diagnosis, Boolean(args.verbose));
    return diagnosis.ok ? 0 : 1;
  },
});

export function printProblems(problems: FailedCheck[]): void {
  for (const { status, client, label, value, fix } of problems) {
    say();
    paragraph(`${status.toUpperCase()} ${client ? `${client}, ` : ""}${label}: ${value}`, STYLES[status]);
    paragraph(`Fix: ${fix}`, undefined, "  ");
  }
}

function printDiagnosis(diagnosis: Diagnosis, isVerbose: boolean): void {
  const problems = listProblems(diagnosis);
  paragraph(summariseProblems(problems), "bold");
  printProblems(problems);
  for (const { name, checks } of diagnosis.clients) {
    const headlines = checks.filter(({ headline }) => headline);
    printChecks(name, isVerbose ? [...headlines, ...checks.filter(({ headline }) => !headline)] : headlines);
  }
  if (isVerbose) printChecks(diagnosis.scope === "user" ? "User" : "Repository", diagnosis.repository);
  else if (diagnosis.clients.length > 0) {
    say();
    paragraph("For every check, add --verbose.", "dim");
  }
}

function summariseProblems(problems: FailedCheck[]): string {
  const { broken, warning } = Object.groupBy(problems, ({ status }) => status);
  const verdict = broken ? `${plural(broken.length, "thing is", "things are")} broken.` : "Nothing is broken.";
  return warning
    ? `${verdict} There ${warning.length === 1 ? "is" : "are"} ${plural(warning.length, "warning")}.`
    : verdict;
}

function printChecks(title: string, checks: Check[]): void {
  heading(title);
  table(
    undefined,
    checks.map(({ label, value }) => [`${label}:`.padEnd(LABEL_WIDTH), value]),
  );
}

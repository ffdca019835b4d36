import type { Check } from "../core/check.ts";
import type { Configurable } from "../core/client.ts";
import { type Diagnosis, diagnose, type FailedCheck, listProblems } from "../doctor/doctor.ts";
import { checkPolicy } from "../doctor/policy.ts";
import type { Installation } from "../install/installation.ts";
import { configuredClients } from "../install/installation.ts";
import { plural } from "../lib/text.ts";
import { listUsedClients } from "../status/status.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { openCurrentInstallation, selectClients } from "./context.ts";
import { printAligned, printHeading, printJson, printParagraph, type Style, say } from "./output.ts";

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
    const check = (installation: Installation, clients: Configurable[]): Promise<Diagnosis> => {
      // A client that is asked about by name is one that the user means to use.
      const options = repeated.client ? {} : { listUsedClients: () => listUsedClients(installation.project) };
      return diagnose(installation, clients, options);
    };
    const installation = await openCurrentInstallation(args.scope);
    const [named, policy] = [selectClients(repeated.client, installation), await checkPolicy(Bun.env)];
    // A managed machine needs no install of the user's own.
    const isOnlyManaged = policy.length > 0 && !args.scope && configuredClients(installation).length === 0;
    const own: Diagnosis = isOnlyManaged
      ? { ok: true, scope: "user", repository: [], clients: [] }
      : await check(installation, named);
    const diagnosis =
      policy.length > 0 ? { ...own, ok: own.ok && policy.every(({ status }) => status !== "broken"), policy } : own;

    // The user's own levers still act in a repository that has its own install.
    const beside =
      !args.scope && installation.project.scope === "repo" ? await openCurrentInstallation("user") : undefined;
    const clients = beside
      ? selectClients(repeated.client, beside).filter((one) => configuredClients(beside).includes(one))
      : [];
    const user = beside && clients.length > 0 ? await check(beside, clients) : undefined;
    const ok = diagnosis.ok && user?.ok !== false;
    if (args.json) printJson({ ...diagnosis, ok, user });
    else printDiagnosis(diagnosis, user, Boolean(args.verbose));
    return ok ? 0 : 1;
  },
});

export function printProblems(problems: FailedCheck[]): void {
  for (const { status, client, label, value, fix } of problems) {
    say();
    printParagraph(`${status.toUpperCase()} ${client ? `${client}, ` : ""}${label}: ${value}`, STYLES[status]);
    printParagraph(`Fix: ${fix}`, undefined, "  ");
  }
}

/** `user` is the diagnosis of the user-wide install, if `diagnosis` is a repository's. */
function printDiagnosis(diagnosis: Diagnosis, user: Diagnosis | undefined, isVerbose: boolean): void {
  const own = listProblems(diagnosis);
  const further = (user ? listProblems(user) : [])
    .filter(
      ({ client, label, value }) =>
        !own.some((one) => one.client === client && one.label === label && one.value === value),
    )
    .map((problem) => ({ ...problem, label: `${problem.label} (user-wide)` }));
  const problems = [...own, ...further];
  printParagraph(summariseProblems(problems), "bold");
  printProblems(problems);
  printChecks("Your organisation's policy", diagnosis.policy ?? []);
  for (const { name, checks } of diagnosis.clients) {
    const headlines = checks.filter(({ headline }) => headline);
    printChecks(name, isVerbose ? [...headlines, ...checks.filter(({ headline }) => !headline)] : headlines);
  }
  if (isVerbose) {
    printChecks(diagnosis.scope === "user" ? "User" : "Repository", diagnosis.repository);
    for (const { name, checks } of user?.clients ?? []) printChecks(`${name}, user-wide`, checks);
    if (user) printChecks("User", user.repository);
  } else if (diagnosis.clients.length > 0) {
    say();
    printParagraph("For every check, add --verbose.", "dim");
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
  if (checks.length === 0) return;
  printHeading(title);
  printAligned(
    undefined,
    checks.map(({ label, value }) => [`${label}:`.padEnd(LABEL_WIDTH), value]),
  );
}

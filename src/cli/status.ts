import { describeLoss } from "../analysis/applied/section.ts";
import { draftLead } from "../analysis/limits/present.ts";
import { showCost } from "../analysis/report/opening.ts";
import { findHookClient } from "../clients/table.ts";
import { estimatedUsd, UNAVAILABLE } from "../core/figure.ts";
import type { Scope } from "../core/project.ts";
import { configuredClients } from "../install/installation.ts";
import { grouped } from "../lib/format.ts";
import { plural } from "../lib/text.ts";
import { openProject } from "../project/open.ts";
import { type LeverStatusRow, RECENT_DAYS, readStatus, type Status } from "../status/status.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { isInHomeFolder, openCurrentInstallation } from "./context.ts";
import { printProblems } from "./doctor.ts";
import { suggestNextStep } from "./next-step.ts";
import { OFFERED_IDS } from "./optimize/offers.ts";
import { printAligned, printHeading, printJson, printParagraph, say, withMeter } from "./output.ts";
import { printBlocks } from "./page.ts";
import { parseScope } from "./scope.ts";

const PLACES: Record<Scope, string> = { user: "all of your repositories", repo: "this repository" };
/** Each unit of time, in minutes, the longest first. */
const UNITS = Object.entries({ day: 1440, hour: 60, minute: 1 });

export const statusCommand = defineCommand({
  name: "status",
  description: "Show what is on, today's spend, the savings, and anything broken. Exits 1 if something is",
  example: "status",
  args: {
    "all-projects": { type: "boolean", description: "Count every repository, even where only this one is set up" },
    json: FLAGS.json,
  },
  async run(args) {
    const project = openProject(process.cwd());
    const scopes: Scope[] = isInHomeFolder() ? ["user"] : ["user", "repo"];
    const installations = (await Promise.all(scopes.map(openCurrentInstallation))).filter(
      (one) => configuredClients(one).length > 0,
    );
    const isOnlyHere = installations[0]?.project.scope === "repo";
    const scope = parseScope({ "all-projects": args["all-projects"] || !isOnlyHere }, project.root);
    const status = await withMeter("Reading the clients' logs", (progress) =>
      readStatus(project, installations, scope, progress),
    );
    if (args.json) printJson(status);
    else printStatus(status);
    return status.ok ? 0 : 1;
  },
});

function printStatus(status: Status): void {
  for (const section of draftLead(status.limits)) {
    say(section.title, "bold");
    printBlocks(section);
    say();
  }
  printParagraph(summariseStatus(status), "bold");
  printProblems(status.problems);
  if (status.levers.length > 0) {
    printHeading("What it does");
    printAligned(undefined, status.levers.map(describeLever));
  }
  for (const row of status.applied) {
    if (!row.undo) continue;
    printParagraph(describeLoss(row), "yellow");
    say(row.undo, "cyan");
  }
  if (status.clients.length > 0) {
    printHeading("Where");
    printAligned(undefined, status.clients.map(describeClient));
  }
  printSpend(status);
  if (status.team_export) printExport(status.team_export);
  if (status.state === "not set up") {
    const { command, flags, reason } = suggestNextStep({
      isSetUp: false,
      hasSpend: status.spend !== undefined,
    });
    printHeading("Next step");
    say(["token-optimizer", command, flags].filter(Boolean).join(" "), "cyan");
    printParagraph(`To ${reason}.`);
  }
}

function summariseStatus({ state, off_because: why, ok }: Status): string {
  if (state === "not set up") return "token-optimizer is not set up here.";
  if (state === "off") return `token-optimizer is off here: ${why ?? "the config switches nothing on"}.`;
  return `token-optimizer is on, ${ok ? "and nothing is broken" : "but something is broken"}.`;
}

function describeLever(lever: LeverStatusRow): string[] {
  const { title, effect, last_acted: last, predicted_saving_usd: predicted, realised_saving_usd: realised } = lever;
  const monthly = predicted === undefined ? lever.planned_monthly_saving_usd : undefined;
  const facts = [
    last && `last acted ${describeAge(last)}`,
    monthly !== undefined && `predicted to save ${estimatedUsd(monthly)} a month`,
    predicted !== undefined && `predicted to save ${estimatedUsd(predicted)}`,
    realised !== undefined && `${realised < 0 ? "lost" : "saved"} ${estimatedUsd(Math.abs(realised))}`,
  ];
  const unpriced = OFFERED_IDS.includes(lever.id) ? "changes no request" : "no estimate yet";
  const silence = lever.logs_actions ? `no action in ${RECENT_DAYS} days` : unpriced;
  return [title, effect, facts.filter(Boolean).join(", ") || silence];
}

function describeClient({ client, name, scope, last_seen: last, capped }: Status["clients"][number]): string[] {
  if (!findHookClient(client)) return [name, PLACES[scope], "through its settings"];
  const seen = last ? `last seen ${describeAge(last)}` : "not seen this week";
  return [name, PLACES[scope], capped ? `${seen}; it only logs: ${capped}` : seen];
}

function printSpend({ spend, root, saving_usd: saving, levers }: Status): void {
  printHeading(`Spend in ${root ? "this repository" : "all projects"}`);
  if (!spend) {
    printParagraph("Unavailable: no coding agent's log was found.");
    return;
  }
  const periods = { Today: spend.today, "This week": spend.this_week, [`Last ${RECENT_DAYS} days`]: spend.recent };
  const rows = Object.entries(periods).map(([label, one]) => {
    const unpriced = one.unpriced_requests > 0 ? `, ${grouped(one.unpriced_requests)} without a price` : "";
    return [label, showCost(one), `${grouped(one.requests)} ${one.requests === 1 ? "request" : "requests"}${unpriced}`];
  });
  const saved =
    saving === undefined
      ? ["Saved", UNAVAILABLE, "nothing to estimate it from yet"]
      : ["Saved", estimatedUsd(saving), `estimated, over those ${RECENT_DAYS} days`];
  printAligned(undefined, levers.some(({ id }) => !OFFERED_IDS.includes(id)) ? [...rows, saved] : rows);
  printParagraph("On a subscription, dollars stand for usage and are not what you pay.", "dim");
}

function printExport({ folder, written_utc: written, problem }: NonNullable<Status["team_export"]>): void {
  const last = written
    ? `It was last written ${describeAge(new Date(written))}.`
    : "None is written yet: a conversation starts it once setup has run, and report --share does it now.";
  printHeading("Team");
  printParagraph(`This machine's spend, with no paths or text, is exported daily to ${folder}. ${last}`);
  if (problem) printParagraph(`The last try failed: ${problem}.`, "yellow");
}

function describeAge(time: Date): string {
  const minutes = (Date.now() - time.getTime()) / 60_000;
  const [unit, length = 1] = UNITS.find(([, least]) => minutes >= least) ?? [];
  return unit ? `${plural(Math.floor(minutes / length), unit)} ago` : "just now";
}

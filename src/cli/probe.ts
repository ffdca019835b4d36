import type { Draft } from "../changes/draft.ts";
import { applySteps } from "../changes/plan.ts";
import { findClient } from "../clients/shared/detect.ts";
import { fixtureName } from "../clients/shared/probe-record.ts";
import type { Installable } from "../core/client.ts";
import type { ProbeReport } from "../core/lever-probe.ts";
import { installedClients } from "../install/installation.ts";
import { UserError } from "../lib/errors.ts";
import { probeClient } from "../probe/probe.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { openCurrentInstallation, parseClients } from "./context.ts";
import { printJson, printLabelled, printParagraph, say, showProgress } from "./output.ts";
import { confirmBilling } from "./prompt.ts";

type ClientProbeReport = ProbeReport & { client: Installable };

const WIDTH = 32;
const CAVEAT =
  "This proves the client's mechanism, not which model the provider served. To check that, run: token-optimizer probe --live";

export const probeCommand = defineCommand({
  name: "probe",
  description:
    "Check that your client can hold back, delegate and repeat a read: offline, free, and recorded for doctor",
  example: "probe --client claude",
  args: {
    scope: FLAGS.scope,
    client: FLAGS.clients,
    live: { type: "boolean", description: "Also run one small real task with your account, to see the worker's model" },
    yes: FLAGS.yes,
    json: FLAGS.json,
  },
  async run(args, repeated) {
    const installation = await openCurrentInstallation(args.scope);
    const clients = parseClients(repeated.client, installation.installable, () => {
      const setUp = installedClients(installation).filter(({ load }) => load.driver);
      return setUp.length > 0
        ? setUp
        : installation.installable.filter((client) => client.load.driver && findClient(client, Bun.env));
    });
    if (clients.length === 0) throw new UserError("no client that can be probed is set up or on PATH; add one to PATH");
    const names = clients.map(({ name }) => name).join(" and ");
    const cost = `--live runs one small task on ${names} with your account, and is billed to it`;
    if (args.live && !args.yes) await confirmBilling(cost);

    const outcomes: ClientProbeReport[] = [];
    for (const client of clients)
      outcomes.push({ client, ...(await probeClient(installation, client, Boolean(args.live), showProgress)) });
    // Where nothing is set up there is no folder for the record, and a link must not carry it elsewhere.
    const plan = installation.draft.plan();
    const recorded = Boolean(installation.project.configPath) && plan.outside.length === 0;
    if (recorded) applySteps(plan.steps);

    const passed = outcomes.every(({ failure }) => !failure);
    if (args.json) {
      const results = outcomes.map(({ client, findings, failure }) => ({
        ...findings,
        client: client.id,
        failure,
      }));
      printJson({ ok: passed, recorded, results, ...(!args.live && { note: CAVEAT }) });
    } else {
      const failed = outcomes.filter(({ failure }) => failure).map(({ client }) => client.name);
      printParagraph(
        passed ? `The probe passed on ${names}.` : `The probe did not pass on ${failed.join(" and ")}.`,
        "bold",
      );
      say();
      for (const outcome of outcomes) render(outcome, recorded ? installation.draft : undefined);
      if (!args.live && outcomes.some(({ findings }) => findings)) say(CAVEAT);
    }
    return passed ? 0 : 1;
  },
});

function render({ client, findings, lines, failure }: ClientProbeReport, records: Draft | undefined): void {
  say(`${client.name} ${findings?.client_version ?? ""}`.trim(), "bold");
  if (findings) {
    for (const [label, value] of lines) printLabelled(label, value, WIDTH);
    if (findings.mod_loaded !== undefined)
      printLabelled("the mod works", findings.mod_loaded ? "yes" : "no (doctor says what is lost)", WIDTH);
    const record = records?.nameOf(records.pathOf(fixtureName(client)));
    printLabelled("recorded", record ?? "no (token-optimizer is not set up here)", WIDTH);
  }
  if (failure) say(failure, "red");
  say();
}

import type { Draft } from "../changes/draft.ts";
import { applySteps } from "../changes/plan.ts";
import { detect, findClient } from "../clients/shared/detect.ts";
import { fixtureName, putFixture } from "../clients/shared/probe-record.ts";
import type { Installable } from "../core/client.ts";
import { isSameModel } from "../core/model-names.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { chooseModel } from "../install/setup.ts";
import { remedyOf } from "../levers/read-gate/decide.ts";
import { UserError } from "../lib/errors.ts";
import { CHECKS, type Findings, type ProbeResult, probe, probeLive, targetFor } from "../probe/probe.ts";
import { defineCommand, FLAGS } from "./command.ts";
import { here, parseClients } from "./context.ts";
import { labelled, paragraph, printJson, progress, say } from "./output.ts";
import { confirmBilling } from "./prompt.ts";

type Outcome = Partial<ProbeResult> & { client: Installable };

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
    const installation = await here(args.scope);
    const clients = parseClients(repeated.client, installation.installable, () => {
      const setUp = installedClients(installation).filter(({ load }) => load.driver);
      return setUp.length > 0
        ? setUp
        : installation.installable.filter((client) => client.load.driver && findClient(client, Bun.env));
    });
    if (clients.length === 0) throw new UserError("no client that can be probed is set up or on PATH");
    const names = clients.map(({ name }) => name).join(" and ");
    const cost = `--live runs one small task on ${names} with your account, and is billed to it`;
    if (args.live && !args.yes) await confirmBilling(cost);

    const outcomes: Outcome[] = [];
    for (const client of clients) outcomes.push(await probeOne(installation, client, Boolean(args.live)));
    // Where nothing is set up there is no folder for the record, and a link must not carry it elsewhere.
    const plan = installation.draft.plan();
    const recorded = Boolean(installation.project.configPath) && plan.outside.length === 0;
    if (recorded) applySteps(plan.steps);

    const passed = outcomes.every(({ failure }) => !failure);
    if (args.json) {
      const results = outcomes.map(({ client, fixture, failure }) => ({
        ...fixture,
        client: client.id,
        failure,
      }));
      printJson({ ok: passed, recorded, results, ...(!args.live && { note: CAVEAT }) });
    } else {
      const failed = outcomes.filter(({ failure }) => failure).map(({ client }) => client.name);
      paragraph(
        passed ? `The probe passed on ${names}.` : `The probe did not pass on ${failed.join(" and ")}.`,
        "bold",
      );
      say();
      for (const outcome of outcomes) render(outcome, recorded ? installation.draft : undefined);
      if (!args.live && outcomes.some(({ fixture }) => fixture)) say(CAVEAT);
    }
    return passed ? 0 : 1;
  },
});

async function probeOne({ project, env, draft }: Installation, client: Installable, live: boolean): Promise<Outcome> {
  const model = chooseModel(client, project.config);
  const target = await targetFor(client, await detect(client, env), model, env);
  if (typeof target === "string") return { client, failure: `unverified: ${target}` };
  progress(`Probing ${client.name}...`);
  const offline = await probe(target, remedyOf(project.config));
  const { fixture, failure } = live && !offline.failure ? await probeLive(target, offline) : offline;
  putFixture(draft, client, fixture);
  const seen = fixture.worker_model_resolved;
  const swapped =
    seen && !isSameModel(model, seen) ? `the worker ran on ${seen}, not on the requested ${model}` : undefined;
  return { client, fixture, failure: failure ?? swapped };
}

function render({ client, fixture, failure }: Outcome, records: Draft | undefined): void {
  say(`${client.name} ${fixture?.client_version ?? ""}`.trim(), "bold");
  if (fixture) {
    for (const [key, text] of Object.entries(CHECKS)) {
      if (key in fixture) labelled(text, fixture[key as keyof Findings] ? "yes" : "NO", WIDTH);
    }
    labelled("worker model requested", `${fixture.worker_model_requested}`, WIDTH);
    const { worker_model_resolved: seen, model_verification_source: source } = fixture;
    labelled("worker model observed", seen ? `${seen} (${source})` : "none", WIDTH);
    labelled("delegation verified", fixture.delegation_verified ? "yes" : "no", WIDTH);
    if (fixture.mod_loaded !== undefined)
      labelled("the mod works", fixture.mod_loaded ? "yes" : "no (doctor says what is lost)", WIDTH);
    const record = records?.nameOf(records.pathOf(fixtureName(client)));
    labelled("recorded", record ?? "no (token-optimizer is not set up here)", WIDTH);
  }
  if (failure) say(failure, "red");
  say();
}

import { detect } from "../clients/detect.ts";
import type { Lifecycle } from "../clients/lifecycle.ts";
import { CLIENT_IDS } from "../clients/lifecycles.ts";
import { requireValidConfig } from "../config/problems.ts";
import { MODES, type Mode } from "../config/schema.ts";
import { binaryProblem } from "../doctor/hook.ts";
import { usageError } from "../errors.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { chooseModel, planSetup } from "../install/setup.ts";
import { type Fixture, readFixture, staleness } from "../probe/fixture.ts";
import { probe } from "../probe/probe.ts";
import { targetFor } from "../probe/target.ts";
import { choice, defineCommand, FLAGS, PLAN_FLAGS } from "./command.ts";
import { clientsFor, here } from "./context.ts";
import { progress } from "./output.ts";
import { carryOut } from "./plan.ts";

export const SCOPES = ["repo", "user"] as const;

export const setupCommand = defineCommand({
  name: "setup",
  description: "Install the hook and the worker for one client: show the diff, then apply all of it or none",
  example: "setup --client claude --mode redirect",
  args: {
    client: FLAGS.client,
    mode: {
      type: "string",
      valueHint: MODES.join("|"),
      description: "Default: as it is, or audit. redirect runs the probe first",
    },
    model: {
      type: "string",
      valueHint: "id",
      description: "The worker's model. Default: as it is, or the client's cheapest",
    },
    agents: {
      type: "string",
      valueHint: SCOPES.join("|"),
      description: "Where agents go. Default: where they are, or repo",
    },
    ...PLAN_FLAGS,
  },
  async run(args) {
    const installation = here();
    const [client, ...others] = clientsFor(args.client, installation);
    if (!client || others.length > 0) throw usageError(`say which client to set up: --client ${CLIENT_IDS.join("|")}`);
    const asked = choice("mode", args.mode, MODES);
    const request = { client, model: args.model, scope: choice("agents", args.agents, SCOPES) };
    requireValidConfig(installation.project);
    const model = chooseModel(client, installation.project.config, args.model);

    const { mode, fixture, note, capped } = await settleMode(installation, client, asked, model);
    const plan = planSetup(installation, { ...request, mode, fixture });
    const effective = capped ? "audit" : (mode ?? installation.project.config.mode);
    const binary = binaryProblem(Bun.env);
    plan.notes.push(`${client.adapter.name}: mode ${effective}, worker model ${model}.`, ...(note ? [note] : []));
    if (binary) plan.notes.push(`Note: ${binary.value}. To fix that, ${binary.fix}.`);
    await carryOut(
      plan,
      args,
      { client: client.adapter.id, mode: effective, worker_model: model },
      () => client.nextSteps,
    );
    return 0;
  },
});

interface Settled {
  /** Undefined leaves the config's mode as it is. */
  mode?: Mode;
  /** The config keeps redirect, but this client audits. */
  capped?: boolean;
  fixture?: Fixture;
  note?: string;
}

/** redirect is written only for a client that has just been seen to delegate. */
async function settleMode(
  installation: Installation,
  client: Lifecycle,
  asked: Mode | undefined,
  model: string,
): Promise<Settled> {
  const { project, env, draft } = installation;
  const { adapter } = client;
  if ((asked ?? project.config.mode) !== "redirect") return { mode: asked };

  const detected = await detect(client, env);
  const obstacle = adapter.redirectObstacle?.(detected?.version);
  const othersRedirect =
    project.config.mode === "redirect" && installedClients(installation).some((other) => other !== client);
  if (obstacle && (othersRedirect || !asked))
    return { capped: true, note: `The mode is capped to audit on this client: ${obstacle}.` };
  if (!asked) {
    const stale = staleness(readFixture(draft, client), detected?.version);
    return { note: stale && `Delegation is unverified (${stale}). Run: token-optimizer probe --client ${adapter.id}` };
  }

  const target = targetFor(client, detected, model, env);
  if (typeof target !== "string") progress(`Probing ${adapter.name}, offline...`);
  const { fixture, failure } =
    typeof target === "string" ? { fixture: undefined, failure: target } : await probe(target);
  if (!failure)
    return {
      mode: "redirect",
      fixture,
      note: `The offline probe verified delegation on ${adapter.name} ${detected?.version}.`,
    };
  const why = fixture ? `the probe failed: ${failure}` : failure;
  const retry = obstacle ? "" : " Once that is fixed, run setup with --mode redirect again.";
  const reach = othersRedirect ? ", for every client" : "";
  return {
    mode: "audit",
    fixture,
    note: `The mode is ${obstacle ? "capped to audit" : "audit, not redirect"}${reach}: ${why}.${retry}`,
  };
}

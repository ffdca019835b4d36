/** Settles the mode and the worker's model before `setup` writes them. */
import { detect } from "../../../clients/shared/detect.ts";
import type { Installable } from "../../../core/client.ts";
import type { Preparation } from "../../../core/desired.ts";
import type { RunFlagValues } from "../../../core/lever-probe.ts";
import { holdsBack, MODES, type Mode } from "../mode.ts";
import { chooseWorkerModel } from "./choose-model.ts";
import { explainGateStaleness, type GateFixture, keepIfNew, readGateFixture } from "./fixture.ts";
import { findProbeTarget, type GateProbeContext, probe } from "./probe.ts";

interface Settled {
  /** Undefined leaves the config's mode as it is. */
  mode?: Mode;
  /** This client only audits, whatever the config's mode is. */
  capped?: boolean;
  fixture?: GateFixture;
  note?: string;
}

/** Every client's model is checked before any is probed, so that a mistyped one is refused at once. */
export async function prepareGate(
  context: GateProbeContext,
  clients: Installable[],
  flags: RunFlagValues,
): Promise<Preparation[]> {
  const { config } = context.project;
  const asked = MODES.find((mode) => mode === flags.mode);
  const workers = await Promise.all(
    clients.map(async (client) => {
      const version = client.agents.olderDefaultModel && (await detect(client, context.env))?.version;
      return { client, version, model: chooseWorkerModel(client, config, flags.model, version) };
    }),
  );
  const settled = [];
  for (const worker of workers) {
    settled.push({ ...worker, ...(await settleMode(context, worker.client, asked, worker.model)) });
  }
  const mode = chooseSharedMode(settled);
  return settled.map(({ client, version, model, capped, fixture, note }) => {
    const effective = capped ? "audit" : (mode ?? config.mode);
    return {
      values: mode ? { mode } : {},
      version,
      fixture,
      notes: [`${client.name}: mode ${effective}, worker model ${model}.`, ...(note ? [note] : [])],
      summary: { mode: effective, worker_model: model },
    };
  });
}

/** Settles a client's mode. `redirect` or `outline` is chosen only if a probe has just shown that it works. */
export async function settleMode(
  context: GateProbeContext,
  client: Installable,
  asked: Mode | undefined,
  model: string,
): Promise<Settled> {
  const { project, env, files } = context;
  const wanted = asked ?? project.config.mode;
  if (!holdsBack(wanted)) return { mode: asked };

  const detected = await detect(client, env);
  const obstacle = client.hooks.redirectObstacle?.(detected?.version);
  const othersHoldBack = holdsBack(project.config.mode) && context.listInstalled().some((other) => other !== client);
  if (obstacle && (othersHoldBack || !asked)) {
    return { capped: true, note: `The mode is capped to audit on this client: ${obstacle}.` };
  }
  if (!asked) {
    const stale = explainGateStaleness(readGateFixture(files, client), detected?.version, wanted);
    return {
      note:
        stale &&
        `Delegation is unverified (${stale}). Run: token-optimizer probe --client ${client.id}${project.scope === "user" ? " --scope user" : ""}`,
    };
  }

  const target = await findProbeTarget(client, detected, model, env);
  if (typeof target !== "string") context.showProgress(`Probing ${client.name}, offline...`);
  const { fixture: found, failure } =
    typeof target === "string" ? { fixture: undefined, failure: target } : await probe(context, target, wanted);
  const fixture = found && keepIfNew(files, client, found);
  if (!failure) {
    return {
      mode: wanted,
      fixture,
      note: `The offline probe verified delegation${wanted === "outline" ? " and outlines" : ""} on ${client.name} ${detected?.version}.`,
    };
  }
  const why = found ? `the probe failed: ${failure}` : failure;
  const retry = obstacle ? "" : ` Once that is fixed, run setup with --mode ${wanted} again.`;
  const reach = othersHoldBack ? ", for every client" : "";
  return {
    mode: "audit",
    capped: Boolean(obstacle),
    fixture,
    note: `The mode is ${obstacle ? "capped to audit" : `audit, not ${wanted}`}${reach}: ${why}.${retry}`,
  };
}

/** Chooses the one mode that all clients share. A failed probe keeps it at `audit`. A capped client does not count. */
function chooseSharedMode(settled: Settled[]): Mode | undefined {
  const uncapped = settled.filter(({ capped }) => !capped);
  const modes = (uncapped.length > 0 ? uncapped : settled).map(({ mode }) => mode);
  return modes.includes("audit") ? "audit" : modes[0];
}

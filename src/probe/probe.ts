/** Runs the levers' probes on an installation. */
import { putFixture } from "../clients/shared/probe-record.ts";
import type { Installable } from "../core/client.ts";
import type { ProbeConfirmation, ProbeContext, ProbedChoice, ProbeReport } from "../core/lever-probe.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { setUpTrial } from "../install/trial.ts";
import { type Config, LEVERS } from "../levers/table.ts";

export function createProbeContext(
  installation: Installation,
  showProgress: (text: string) => void,
): ProbeContext<Config> {
  const { project, env, draft } = installation;
  return { project, env, files: draft, listInstalled: () => installedClients(installation), showProgress, setUpTrial };
}

/** Runs every lever's probe on a client, one at a time, and drafts the record of what they found. */
export async function probeClient(
  installation: Installation,
  client: Installable,
  isLive: boolean,
  showProgress: (text: string) => void,
): Promise<Omit<ProbeReport, "fixture">> {
  const context = createProbeContext(installation, showProgress);
  const reports: ProbeReport[] = [];
  for (const { load } of LEVERS) {
    const probe = await load.probe?.();
    if (probe) reports.push(await probe.run(context, client, isLive));
  }
  const found = reports.flatMap(({ findings }) => findings ?? []);
  const findings = found.length > 0 ? Object.assign({}, ...found) : undefined;
  if (reports.some(({ fixture }) => fixture)) putFixture(installation.draft, client, findings);
  return {
    findings,
    lines: reports.flatMap(({ lines }) => lines),
    failure: reports.find(({ failure }) => failure)?.failure,
  };
}

/** Probes a lever's chosen values. Returns undefined if the lever has no probe for them. */
export async function probeChoice(
  context: ProbeContext<Config>,
  lever: string,
  choice: ProbedChoice<Config>,
): Promise<ProbeConfirmation | undefined> {
  const probe = await LEVERS.find(({ id }) => id === lever)?.load.probe?.();
  return probe?.confirm(context, choice);
}

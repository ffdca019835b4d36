/** The gate's probe, as the `probe` and `optimize` commands run it. */
import { detect } from "../../../clients/shared/detect.ts";
import type { LeverProbe, ProbeReport } from "../../../core/lever-probe.ts";
import { isSameModel } from "../../../core/model-names.ts";
import { asText } from "../../../lib/values.ts";
import type { GateConfig } from "../config.ts";
import { chooseRemedy } from "../decide.ts";
import { holdsBack } from "../mode.ts";
import { nameWorkerModelKey, resolveWorkerModel } from "../worker.ts";
import { chooseWorkerModel } from "./choose-model.ts";
import { type GateFixture, keepIfNew } from "./fixture.ts";
import { CHECKS, type Findings, findProbeTarget, probe, probeLive } from "./probe.ts";
import { settleMode } from "./settle-mode.ts";

export const gateProbe: LeverProbe<GateConfig> = {
  async run(context, client, isLive) {
    const { project, env, files } = context;
    const model = chooseWorkerModel(client, project.config);
    const target = await findProbeTarget(client, await detect(client, env), model, env);
    if (typeof target === "string") return { lines: [], failure: `unverified: ${target}` };
    context.showProgress(`Probing ${client.name}...`);
    const offline = await probe(context, target, chooseRemedy(project.config));
    const { fixture, failure } = isLive && !offline.failure ? await probeLive(context, target, offline) : offline;
    const seen = fixture.worker_model_resolved;
    const swapped =
      seen && !isSameModel(model, seen) ? `the worker ran on ${seen}, not on the requested ${model}` : undefined;
    return {
      findings: fixture,
      fixture: keepIfNew(files, client, fixture),
      lines: describeFixture(fixture),
      failure: failure ?? swapped,
    };
  },

  /** A mode that holds reads back gets the same probe, and the same worker, as in `setup`. */
  async confirm(context, { client, version, values, config }) {
    if (!holdsBack(asText(values.mode))) return undefined;
    const model = chooseWorkerModel(client, config, undefined, version);
    const { mode, capped, fixture, note = "" } = await settleMode(context, client, config.mode, model);
    return {
      values: {
        ...values,
        ...(model !== resolveWorkerModel(client, config) && { [nameWorkerModelKey(client)]: model }),
      },
      fixture,
      result: mode === config.mode && !capped ? "confirmed" : "failed",
      evidence: note,
    };
  },
};

function describeFixture(fixture: GateFixture): ProbeReport["lines"] {
  const { worker_model_resolved: seen, model_verification_source: source } = fixture;
  const played = Object.entries(CHECKS).filter(([key]) => key in fixture);
  return [
    ...played.map(([key, text]): [string, string] => [text, fixture[key as keyof Findings] ? "yes" : "NO"]),
    ["worker model requested", `${fixture.worker_model_requested}`],
    ["worker model observed", seen ? `${seen} (${source})` : "none"],
    ["delegation verified", fixture.delegation_verified ? "yes" : "no"],
  ];
}

import { detect } from "../clients/shared/detect.ts";
import { explainStaleness, type Fixture, readFixture } from "../clients/shared/probe-record.ts";
import { holdsBack } from "../config/mode.ts";
import type { Installable } from "../core/client.ts";
import type { Mode } from "../core/config.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { probe, targetFor } from "./probe.ts";

export interface Settled {
  /** Undefined leaves the config's mode as it is. */
  mode?: Mode;
  /** This client audits, whatever the config's mode is. */
  capped?: boolean;
  fixture?: Fixture;
  note?: string;
}

/** redirect or outline is written only for a client that has just been seen to carry it out. */
export async function settleMode(
  installation: Installation,
  client: Installable,
  asked: Mode | undefined,
  model: string,
  progress: (text: string) => void,
): Promise<Settled> {
  const { project, env, draft } = installation;
  const wanted = asked ?? project.config.mode;
  if (!holdsBack(wanted)) return { mode: asked };

  const detected = await detect(client, env);
  const obstacle = client.hooks.redirectObstacle?.(detected?.version);
  const othersHoldBack =
    holdsBack(project.config.mode) && installedClients(installation).some((other) => other !== client);
  if (obstacle && (othersHoldBack || !asked)) {
    return { capped: true, note: `The mode is capped to audit on this client: ${obstacle}.` };
  }
  if (!asked) {
    const stale = explainStaleness(readFixture(draft, client), detected?.version, wanted);
    return {
      note:
        stale &&
        `Delegation is unverified (${stale}). Run: token-optimizer probe --client ${client.id}${project.scope === "user" ? " --scope user" : ""}`,
    };
  }

  const target = await targetFor(client, detected, model, env);
  if (typeof target !== "string") progress(`Probing ${client.name}, offline...`);
  const { fixture, failure } =
    typeof target === "string" ? { fixture: undefined, failure: target } : await probe(target, wanted);
  if (!failure) {
    return {
      mode: wanted,
      fixture,
      note: `The offline probe verified delegation${wanted === "outline" ? " and outlines" : ""} on ${client.name} ${detected?.version}.`,
    };
  }
  const why = fixture ? `the probe failed: ${failure}` : failure;
  const retry = obstacle ? "" : ` Once that is fixed, run setup with --mode ${wanted} again.`;
  const reach = othersHoldBack ? ", for every client" : "";
  return {
    mode: "audit",
    capped: Boolean(obstacle),
    fixture,
    note: `The mode is ${obstacle ? "capped to audit" : `audit, not ${wanted}`}${reach}: ${why}.${retry}`,
  };
}

import { detect } from "../clients/detect.ts";
import type { Lifecycle } from "../clients/lifecycle.ts";
import type { Mode } from "../config/schema.ts";
import { type Installation, installedClients } from "../install/installation.ts";
import { type Fixture, readFixture, staleness } from "./fixture.ts";
import { probe } from "./probe.ts";
import { targetFor } from "./target.ts";

export interface Settled {
  /** Undefined leaves the config's mode as it is. */
  mode?: Mode;
  /** The config keeps redirect, but this client audits. */
  capped?: boolean;
  fixture?: Fixture;
  note?: string;
}

/** redirect is written only for a client that has just been seen to delegate. */
export async function settleMode(
  installation: Installation,
  client: Lifecycle,
  asked: Mode | undefined,
  model: string,
  progress: (text: string) => void,
): Promise<Settled> {
  const { project, env, draft } = installation;
  const { adapter } = client;
  if ((asked ?? project.config.mode) !== "redirect") return { mode: asked };

  const detected = await detect(client, env);
  const obstacle = adapter.redirectObstacle?.(detected?.version);
  const othersRedirect =
    project.config.mode === "redirect" && installedClients(installation).some((other) => other !== client);
  if (obstacle && (othersRedirect || !asked)) {
    return { capped: true, note: `The mode is capped to audit on this client: ${obstacle}.` };
  }
  if (!asked) {
    const stale = staleness(readFixture(draft, client), detected?.version);
    return { note: stale && `Delegation is unverified (${stale}). Run: token-optimizer probe --client ${adapter.id}` };
  }

  const target = targetFor(client, detected, model, env);
  if (typeof target !== "string") progress(`Probing ${adapter.name}, offline...`);
  const { fixture, failure } =
    typeof target === "string" ? { fixture: undefined, failure: target } : await probe(target);
  if (!failure) {
    return {
      mode: "redirect",
      fixture,
      note: `The offline probe verified delegation on ${adapter.name} ${detected?.version}.`,
    };
  }
  const why = fixture ? `the probe failed: ${failure}` : failure;
  const retry = obstacle ? "" : " Once that is fixed, run setup with --mode redirect again.";
  const reach = othersRedirect ? ", for every client" : "";
  return {
    mode: "audit",
    fixture,
    note: `The mode is ${obstacle ? "capped to audit" : "audit, not redirect"}${reach}: ${why}.${retry}`,
  };
}

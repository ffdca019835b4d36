/** The gate's part of a probe record. */
import { type Static, Type } from "@sinclair/typebox";
import { explainStaleness, FIXTURE, Flag, readFixture, Text } from "../../../clients/shared/probe-record.ts";
import type { FileReader } from "../../../core/check.ts";
import type { Installable } from "../../../core/client.ts";
import type { Mode } from "../mode.ts";

const GATE_FIXTURE = Type.Object({
  ...FIXTURE.properties,
  /** Only one of the next two fields is present, which shows the mode that was probed. */
  hook_denied: Flag,
  hook_outlined: Flag,
  worker_invoked: Flag,
  independent_context: Flag,
  worker_read_passed: Flag,
  returned_to_parent: Flag,
  repeat_passed: Flag,
  delegation_verified: Flag,
  worker_model_requested: Text,
  worker_model_requested_source: Text,
  /** The id to which the client resolved the requested name. `model_verification_source` says where it was seen. */
  worker_model_resolved: Text,
  model_verification_source: Text,
});

export type GateFixture = Static<typeof GATE_FIXTURE>;

export function readGateFixture(files: FileReader, client: Installable): GateFixture | undefined {
  return readFixture(files, client, GATE_FIXTURE);
}

/** Why a fixture says nothing about this mode on the installed client; undefined if it is current. */
export function explainGateStaleness(
  fixture: GateFixture | undefined,
  version: string | undefined,
  mode: Mode,
): string | undefined {
  const lacksOutline = mode === "outline" && fixture?.hook_outlined === undefined;
  return explainStaleness(fixture, version, lacksOutline ? "outline mode has not been probed" : undefined);
}

/** Returns the fixture unless it adds nothing to the stored one, so that a second setup changes nothing. */
export function keepIfNew(files: FileReader, client: Installable, fixture: GateFixture): GateFixture | undefined {
  const old = readGateFixture(files, client);
  const { worker_model_resolved, model_verification_source, live } = old?.live && !fixture.live ? old : fixture;
  const comparable = {
    ...fixture,
    recorded_utc: old?.recorded_utc,
    worker_model_resolved,
    model_verification_source,
    live,
  };
  return fixture.live || !Bun.deepEquals(old, comparable) ? fixture : undefined;
}

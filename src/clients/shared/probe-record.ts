import { type Static, Type } from "@sinclair/typebox";
import { type Draft, writeRecord } from "../../changes/draft.ts";
import type { FileReader } from "../../core/check.ts";
import type { Installable } from "../../core/client.ts";
import type { Mode } from "../../core/config.ts";
import { DATA_DIR } from "../../core/project.ts";
import { attempt } from "../../lib/errors.ts";
import { parseVersioned } from "../../lib/versioned-json.ts";
import { versionIn } from "./detect.ts";

export const PROBE_VERSION = 1;
export const PROBE_DIR = `${DATA_DIR}/probe`;

const Flag = Type.Optional(Type.Union([Type.Boolean(), Type.Null()]));
const Text = Type.Optional(Type.Union([Type.String(), Type.Null()]));

/** A probe's record. Everything is optional and nullable, as in the fixtures that optimize.sh had people fill in. */
const FixtureSchema = Type.Object({
  probe_version: Type.Number(),
  client: Text,
  client_version: Text,
  recorded_utc: Text,
  /** Which of these two there is says which mode was played. */
  hook_denied: Flag,
  hook_outlined: Flag,
  worker_invoked: Flag,
  independent_context: Flag,
  worker_read_passed: Flag,
  returned_to_parent: Flag,
  repeat_passed: Flag,
  delegation_verified: Flag,
  /** Absent for a client that has no mod. */
  mod_loaded: Flag,
  worker_model_requested: Text,
  worker_model_requested_source: Text,
  /** The id that the client made of the requested name. `model_verification_source` says where it was seen. */
  worker_model_resolved: Text,
  model_verification_source: Text,
  live: Flag,
});

export type Fixture = Static<typeof FixtureSchema>;

export function fixtureName({ id, settings }: Installable): string {
  return `${PROBE_DIR}/${settings.probeRecord?.file ?? `fixture.${id}.json`}`;
}

/** A fixture that cannot be read counts as no probe. */
export function readFixture(draft: FileReader, client: Installable): Fixture | undefined {
  const name = fixtureName(client);
  return attempt(() => parseVersioned(name, draft.read(name) ?? "", { schema: FixtureSchema }));
}

/** A result that adds nothing to the recorded one is not written, so that a second setup changes nothing. */
export function putFixture(draft: Draft, client: Installable, fixture: Fixture): void {
  const old = readFixture(draft, client);
  const { worker_model_resolved, model_verification_source, live } = old?.live && !fixture.live ? old : fixture;
  const comparable = {
    ...fixture,
    recorded_utc: old?.recorded_utc,
    worker_model_resolved,
    model_verification_source,
    live,
  };
  if (fixture.live || !Bun.deepEquals(old, comparable)) writeRecord(draft, fixtureName(client), fixture);
}

/** Why a fixture says nothing about the installed client; undefined if it is current. */
export function explainStaleness(
  fixture: Fixture | undefined,
  installedVersion: string | undefined,
  mode: Mode,
): string | undefined {
  const recorded = versionIn(fixture?.client_version ?? "");
  if (!fixture || !recorded) return "no probe run recorded";
  if (fixture.probe_version !== PROBE_VERSION) return "recorded by another version of the probe";
  if (mode === "outline" && fixture.hook_outlined === undefined) return "outline mode has not been probed";
  if (!installedVersion) return `probed on ${recorded}, and the installed version is unknown`;
  return recorded === installedVersion ? undefined : `probed on ${recorded}, but ${installedVersion} is installed`;
}

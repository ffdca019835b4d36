import { type Static, type TObject, Type } from "@sinclair/typebox";
import { type Draft, writeRecord } from "../../changes/draft.ts";
import type { FileReader } from "../../core/check.ts";
import type { Installable } from "../../core/client.ts";
import { DATA_DIR } from "../../core/project.ts";
import { attempt } from "../../lib/errors.ts";
import type { Fields } from "../../lib/values.ts";
import { parseVersioned } from "../../lib/versioned-json.ts";
import { versionIn } from "./detect.ts";

export const PROBE_VERSION = 1;
export const PROBE_DIR = `${DATA_DIR}/probe`;

export const Flag = Type.Optional(Type.Union([Type.Boolean(), Type.Null()]));
export const Text = Type.Optional(Type.Union([Type.String(), Type.Null()]));

/**
 * The fields of a probe record that belong to no lever. Each is optional and nullable, because optimize.sh had people
 * fill these records in by hand.
 */
export const FIXTURE = Type.Object({
  probe_version: Type.Number(),
  client: Text,
  client_version: Text,
  recorded_utc: Text,
  /** Absent for a client that has no mod. */
  mod_loaded: Flag,
  live: Flag,
});

export type Fixture = Static<typeof FIXTURE>;

export function fixtureName({ id, settings }: Installable): string {
  return `${PROBE_DIR}/${settings.probeRecord?.file ?? `fixture.${id}.json`}`;
}

/** Reads a client's probe record. One that cannot be read counts as missing. */
export function readFixture<Schema extends TObject>(
  files: FileReader,
  client: Installable,
  schema: Schema,
): Static<Schema> | undefined {
  const name = fixtureName(client);
  return attempt(() => parseVersioned(name, files.read(name) ?? "", { schema }));
}

export function putFixture(draft: Draft, client: Installable, fixture: Fields): void {
  writeRecord(draft, fixtureName(client), fixture);
}

/**
 * Explains why a probe record does not apply to the installed client, if it does not. `gap` is what the probe has not
 * tried.
 */
export function explainStaleness(
  fixture: Fixture | undefined,
  installedVersion: string | undefined,
  gap?: string,
): string | undefined {
  const recorded = versionIn(fixture?.client_version ?? "");
  if (!fixture || !recorded) return "no probe run recorded";
  if (fixture.probe_version !== PROBE_VERSION) return "recorded by another version of the probe";
  if (gap) return gap;
  if (!installedVersion) return `probed on ${recorded}, and the installed version is unknown`;
  return recorded === installedVersion ? undefined : `probed on ${recorded}, but ${installedVersion} is installed`;
}

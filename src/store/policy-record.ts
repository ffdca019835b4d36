/**
 * The record of a policy: its levers, and all that is needed to remove it from the clients' files. It is installed with
 * them.
 */
import { type Static, Type } from "@sinclair/typebox";
import { ORGANISATION_FOLDERS, type PolicyView, THIS_SYSTEM } from "../core/organisation.ts";
import { readText } from "../lib/files.ts";
import { MAX_SETTINGS_BYTES } from "../lib/settings-files.ts";
import { parseVersioned } from "../lib/versioned-json.ts";
import { RecordSchema } from "./install-record.ts";

export const POLICY_RECORD_NAME = "policy.json";
export const INSTALLED_POLICY = `${ORGANISATION_FOLDERS[THIS_SYSTEM]}/${POLICY_RECORD_NAME}`;
/** The owner of the settings that load the plugin. */
export const PLUGIN_OWNER = "plugin";

const PolicyRecordSchema = Type.Object({
  ...RecordSchema.properties,
  /** The hook entries that the policy added, each with the lever that needs it. */
  hooks: Type.Array(Type.Object({ client: Type.String(), owner: Type.String(), trigger: Type.String() })),
  system: Type.String(),
  holdout_percent: Type.Integer({ minimum: 0, maximum: 100 }),
});

export type PolicyRecord = Static<typeof PolicyRecordSchema>;

const IDENTITY = { name: "token-optimizer policy", writtenBy: "token-optimizer policy" };

export function parsePolicyRecord(file: string, text: string): PolicyRecord {
  return parseVersioned(file, text, { schema: PolicyRecordSchema, identity: IDENTITY });
}

export function labelPolicyRecord(record: PolicyRecord): object {
  return { format: IDENTITY.name, version: 1, ...record };
}

/** Undefined on a machine that has no policy of ours. */
export function readInstalledPolicy(): PolicyRecord | undefined {
  const text = readText(INSTALLED_POLICY, MAX_SETTINGS_BYTES);
  return text === undefined ? undefined : parsePolicyRecord(INSTALLED_POLICY, text);
}

/** The machine as it would be without the settings of a policy's levers. */
export function viewWithout(policy: PolicyRecord | undefined): PolicyView {
  return { hidden: policy?.settings.filter(({ owner }) => owner !== PLUGIN_OWNER) ?? [] };
}

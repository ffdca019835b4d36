/** The record of the levers that `optimize` has applied. It is for undoing them, and for checking what they saved. */
import { join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { userRecordsFolder } from "../core/user-scope.ts";
import { readText } from "../lib/files.ts";
import { MAX_SETTINGS_BYTES } from "../lib/settings-files.ts";
import type { Env } from "../lib/values.ts";
import { parseVersioned } from "../lib/versioned-json.ts";

const RangeSchema = Type.Object({ low: Type.Number(), expected: Type.Number(), high: Type.Number() });

const AppliedLeverSchema = Type.Object({
  lever: Type.String(),
  client: Type.String(),
  /** The change, in the user's words. */
  change: Type.String(),
  /** The keys that it set in the user's config. */
  values: Type.Record(Type.String(), Type.Unknown()),
  /** What the config file had for those keys, as YAML source. A key that it lacked is absent. */
  former: Type.Record(Type.String(), Type.String()),
  /** When these values were set, as an ISO time. */
  applied_utc: Type.String(),
  /** Its part of the plan's saving. Absent for a setting that the forecast could not price. */
  predicted: Type.Optional(Type.Object({ usd_per_month: RangeSchema, share_of_bill: RangeSchema })),
});

export const AppliedSchema = Type.Object({ version: Type.Literal(1), levers: Type.Array(AppliedLeverSchema) });

export type AppliedLever = Static<typeof AppliedLeverSchema>;

export const APPLIED_NAME = "applied.json";

/** `optimize --holdout` is recorded as if it were a lever of this name, and of no client. */
export const HOLDOUT_ENTRY = "holdout";

/** One entry for each lever and client, oldest first. An undone lever has none; `disable` leaves them. */
export function readAppliedLevers(env: Env): AppliedLever[] {
  const path = join(userRecordsFolder(env), APPLIED_NAME);
  const text = readText(path, MAX_SETTINGS_BYTES);
  if (text === undefined) return [];
  const { levers } = parseVersioned(path, text, { schema: AppliedSchema, remedy: "restore the file or delete it" });
  // A run that was killed can leave a lever's old entry before its new one.
  return levers.filter(
    (entry) => entry.lever !== HOLDOUT_ENTRY && levers.findLast((one) => isSameLever(one, entry)) === entry,
  );
}

export function isSameLever(a: Pick<AppliedLever, "lever" | "client">, b: typeof a): boolean {
  return a.lever === b.lever && a.client === b.client;
}

/** The record of the values that we set in clients' settings, and of what was there before. */
import { type Static, Type } from "@sinclair/typebox";
import { DATA_DIR } from "../core/project.ts";
import { type Draft, readRecord, writeRecord } from "./draft.ts";
import type { Edit } from "./plan.ts";

export const SETTINGS_RECORD = `${DATA_DIR}/settings.json`;

const ChangedSettingSchema = Type.Object({
  file: Type.String(),
  path: Type.Array(Type.String()),
  owner: Type.String(),
  client: Type.String(),
  value: Type.Unknown(),
  /** The former value, as the file had it. Absent if the key was. */
  was: Type.Optional(Type.String()),
  /** `disable` has put the former value back, and `enable` will set ours again. */
  paused: Type.Optional(Type.Boolean()),
});
const Schema = Type.Object({ version: Type.Literal(1), settings: Type.Array(ChangedSettingSchema) });

export type ChangedSetting = Static<typeof ChangedSettingSchema>;

export class SettingsRecord {
  entries: ChangedSetting[];
  private readonly stored: ChangedSetting[];

  constructor(private readonly draft: Draft) {
    this.stored = readRecord(draft, SETTINGS_RECORD, Schema).settings;
    this.entries = this.stored;
  }

  /**
   * A run can be killed before or after a settings file is written, so while it lasts the record lists the old entries
   * and the new. This drafts that form, and returns the step that then drops the old ones.
   */
  save(): Edit[] {
    const { draft, stored, entries } = this;
    const isIn = (list: ChangedSetting[], entry: ChangedSetting): boolean =>
      list.some((one) => Bun.deepEquals(one, entry));
    const added = entries.filter((entry) => !isIn(stored, entry));
    if (added.length > 0) writeRecord(draft, SETTINGS_RECORD, { version: 1, settings: [...stored, ...added] });
    if (stored.every((entry) => isIn(entries, entry))) return [];
    const before = Buffer.from(draft.read(SETTINGS_RECORD) ?? "");
    const text = `${JSON.stringify({ version: 1, settings: entries }, null, 2)}\n`;
    const after = entries.length > 0 ? Buffer.from(text) : undefined;
    return [{ kind: "edit", path: draft.pathOf(SETTINGS_RECORD), before, after, quiet: true }];
  }
}

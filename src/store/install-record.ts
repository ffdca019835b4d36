/** The record of an install: all that `setup` and `optimize` changed, and what undoing that needs. */
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";

const Text = Type.String();
const RangeSchema = Type.Object({ low: Type.Number(), expected: Type.Number(), high: Type.Number() });

const ProfileSchema = Type.Object({
  client: Text,
  /** The client's folder in a user-wide install. Absent in a repository, and where a record of version 1 was read. */
  folder: Type.Optional(Text),
  /** The levers that are installed, if only `optimize` has set the profile up. `setup` installs them all. */
  only_levers: Type.Optional(Type.Array(Text)),
  /** The config file that holds values for this profile alone. */
  config: Type.Optional(Text),
});

const ChangedSettingSchema = Type.Object({
  file: Text,
  path: Type.Array(Text),
  dialect: Type.Optional(Type.Literal("jsonc")),
  owner: Text,
  client: Text,
  value: Type.Unknown(),
  /** The former value, as the file had it. Absent if the file lacked the key. */
  was: Type.Optional(Text),
  /** `disable` has put the former value back, and `enable` will set ours again. */
  paused: Type.Optional(Type.Boolean()),
});

const AppliedLeverSchema = Type.Object({
  lever: Text,
  client: Text,
  /** The client's folder. */
  profile: Type.Optional(Text),
  /** The change, in the user's words. */
  change: Text,
  /** The keys that the lever set in the user's config. */
  values: Type.Record(Text, Type.Unknown()),
  /** The profile's own config file, if the values are in that file and not in the shared one. */
  file: Type.Optional(Text),
  /** What the config file had for those keys, as YAML source. A key that it lacked is absent. */
  former: Type.Record(Text, Text),
  /** When these values were set, as an ISO time. */
  applied_utc: Text,
  /** The lever's part of the plan's saving. Absent for a setting that the forecast could not price. */
  predicted: Type.Optional(Type.Object({ usd_per_month: RangeSchema, share_of_bill: RangeSchema })),
});

/**
 * A repository's record is committed, so it is untrusted. It is consulted only about paths that our own code supplies.
 */
export const RecordSchema = Type.Object({
  /** A run was under way when the record was written. See `keepBoth`. */
  unfinished: Type.Optional(Type.Boolean()),
  profiles: Type.Array(ProfileSchema),
  levers: Type.Array(AppliedLeverSchema),
  /** The values that we set in clients' settings, oldest first. */
  settings: Type.Array(ChangedSettingSchema),
  /**
   * The keys that setup set in a config that the user wrote, as YAML source. `was` is absent if the file lacked the
   * key.
   */
  config: Type.Record(Text, Type.Object({ was: Type.Optional(Text), now: Text })),
  /** Files that are ours as a whole, each with the hash that it has while nobody has edited it. */
  files: Type.Array(Type.Object({ name: Text, hash: Text })),
  /** Agents in the user's home, once for each install that relies on one. Only the user's record has them. */
  agents: Type.Array(Type.Object({ name: Text, repository: Text, hash: Type.Optional(Text) })),
  /** The shared files and folders that we created. */
  created: Type.Array(Text),
  /**
   * For each settings file, the empty container that our entry went into. A second entry's is keyed by `file#event`.
   */
  blanks: Type.Record(
    Text,
    Type.Object({ depth: Type.Integer(), gap: Type.String({ pattern: "^\\uFEFF?[ \\t\\r\\n]*$" }) }),
  ),
});

export type InstallRecord = Static<typeof RecordSchema>;
export type RecordedProfile = Static<typeof ProfileSchema>;
export type ChangedSetting = Static<typeof ChangedSettingSchema>;
export type AppliedLever = Static<typeof AppliedLeverSchema>;

export function createRecord(parts: Partial<InstallRecord> = {}): InstallRecord {
  return { ...Value.Create(RecordSchema), ...parts };
}

/** Whether a record lists nothing that is installed. */
export function isVacant({ profiles, levers, settings, files, agents }: InstallRecord): boolean {
  return [profiles, levers, settings, files, agents].every((list) => list.length === 0);
}

/**
 * Makes the record that is stored while a plan is applied. A run can be killed before or after any file is written, so
 * it lists the old entries and then the new. A reader uses the entry that the file agrees with.
 */
export function keepBoth(old: InstallRecord, next: InstallRecord): InstallRecord {
  const join = <Entry>(a: Entry[], b: Entry[], isSame: (a: Entry, b: Entry) => boolean = Bun.deepEquals): Entry[] => [
    ...a.map((one) => b.find((other) => isSame(one, other)) ?? one),
    ...b.filter((one) => !a.some((other) => isSame(one, other))),
  ];
  return {
    unfinished: old.unfinished || next.unfinished,
    profiles: join(old.profiles, next.profiles, (a, b) => a.client === b.client && a.folder === b.folder),
    levers: join(old.levers, next.levers),
    settings: join(old.settings, next.settings),
    config: { ...old.config, ...next.config },
    files: join(old.files, next.files),
    agents: join(old.agents, next.agents),
    created: join(old.created, next.created),
    blanks: { ...old.blanks, ...next.blanks },
  };
}

/** The record with each path in it changed. */
export function mapPaths(record: InstallRecord, change: (path: string) => string): InstallRecord {
  const changeIn = <Entry extends object>(list: Entry[], ...keys: string[]): Entry[] =>
    list.map((entry) => {
      const paths = Object.entries(entry).filter(([key, path]) => path && keys.includes(key));
      return { ...entry, ...Object.fromEntries(paths.map(([key, path]) => [key, change(path)])) };
    });
  return {
    ...record,
    profiles: changeIn(record.profiles, "folder", "config"),
    levers: changeIn(record.levers, "profile", "file"),
    settings: changeIn(record.settings, "file"),
    files: changeIn(record.files, "name"),
    agents: changeIn(record.agents, "name", "repository"),
    created: record.created.map(change),
    blanks: Object.fromEntries(Object.entries(record.blanks).map(([key, blank]) => [change(key), blank])),
  };
}

export function listPaths(record: InstallRecord): string[] {
  const paths: string[] = [];
  mapPaths(record, (path) => {
    paths.push(path);
    return path;
  });
  return paths;
}

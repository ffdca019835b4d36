/** Values that we set in a client's settings. A value that the user chose, before or after, stays theirs. */
import type { Setting } from "../core/desired.ts";
import type { InstallState } from "./install-state.ts";
import { PENDING } from "./manifest.ts";
import { readSetting, restoreSetting, type SettingPlace, writeSetting } from "./settings-file.ts";
import type { ChangedSetting } from "./settings-record.ts";

/** Drafts a setting. Returns false if the user's own value is in the way. */
export function putSetting(state: InstallState, setting: Setting): boolean {
  const { file, path, owner, client, value, replaces } = setting;
  if (value === undefined) {
    // Another owner may still want a value here.
    if (state.settings.entries.some((entry) => isAt(entry, setting) && entry.owner === owner))
      undoSetting(state, setting);
    return true;
  }
  const current = readSetting(state, setting);
  const recorded = state.settings.entries.findLast((entry) => isAt(entry, setting) && !entry.paused);
  // A run that was killed may have recorded the change without making it.
  const wasNeverMade = state.draft.read(PENDING) !== undefined && recorded?.was === current?.source;
  const earlier = wasNeverMade ? undefined : recorded;
  const standing = takeEntries(state, setting);
  const isSet = Bun.deepEquals(current?.value, value);
  if (current && !standing && (isSet || !replaces || earlier)) {
    // The consent to replace a value does not cover one that the user set afterwards. The entry stays to show that.
    if (replaces && earlier && !isSet) state.settings.entries.push(earlier);
    if (!isSet) state.draft.preserve(`${file} (${path.join(".")})`, "your own value");
    return isSet;
  }
  if (!isSet) writeSetting(state, setting, value);
  state.settings.entries.push({ file, path, owner, client, value, was: standing ? standing.was : current?.source });
  return true;
}

/** Drafts a setting over whatever the user has there, since they have just asked for that. */
export function replaceSetting(state: InstallState, setting: Setting): void {
  const standing = takeEntries(state, setting);
  if (standing) state.settings.entries.push(standing);
  putSetting(state, { ...setting, replaces: true });
}

/** Puts the former value back, unless the user has since set another. Returns the entry if ours was still there. */
export function undoSetting(state: InstallState, place: SettingPlace): ChangedSetting | undefined {
  const standing = takeEntries(state, place);
  if (standing) restoreSetting(state, place, standing.was);
  return standing;
}

/** What was set for the user. A repository's record is untrusted, so it answers only for settings that a lever declares. */
function listChangedSettings({ draft, settings }: InstallState): ChangedSetting[] {
  return draft.scope === "user" ? settings.entries : [];
}

/** For `remove` and for a lever's undo. The last goes first, so that each finds the file as it left it. */
export function undoSettings(state: InstallState, isChosen: (setting: ChangedSetting) => boolean): void {
  for (const setting of listChangedSettings(state).filter(isChosen).reverse()) undoSetting(state, setting);
}

/** For `disable`. */
export function pauseSettings(state: InstallState): void {
  const paused = new Map<string, ChangedSetting>();
  for (const setting of listChangedSettings(state).toReversed()) {
    const undone = undoSetting(state, setting) ?? (setting.paused ? setting : undefined);
    if (undone) paused.set(JSON.stringify([setting.file, setting.path]), { ...undone, paused: true });
  }
  state.settings.entries = [...state.settings.entries, ...[...paused.values()].reverse()];
}

/** For `enable`. The consent to replace a value covers that value only. */
export function resumeSettings(state: InstallState): void {
  for (const setting of listChangedSettings(state).filter(({ paused }) => paused)) {
    putSetting(state, { ...setting, replaces: readSetting(state, setting)?.source === setting.was });
  }
}

/** Takes a key's entries out of the record, and returns the one whose value the file still has. */
function takeEntries(state: InstallState, place: SettingPlace): ChangedSetting | undefined {
  const { own = [], others = [] } = Object.groupBy(state.settings.entries, (entry) =>
    isAt(entry, place) ? "own" : "others",
  );
  state.settings.entries = others;
  return own.findLast(({ value, paused }) => !paused && Bun.deepEquals(value, readSetting(state, place)?.value));
}

function isAt({ file, path }: SettingPlace, place: SettingPlace): boolean {
  return file === place.file && Bun.deepEquals(path, place.path);
}

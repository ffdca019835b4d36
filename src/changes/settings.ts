/** Values that we set in a client's settings. A value that the user chose, before or after, stays theirs. */
import { findUnmetNeed, type Setting } from "../core/desired.ts";
import type { ChangedSetting } from "../store/install-record.ts";
import type { RecordedDraft } from "./install-state.ts";
import { readSetting, restoreSetting, type SettingPlace, writeSetting } from "./settings-file.ts";

/** Drafts a setting, or takes it out if the client may refuse it. Returns false if the user's own value is in the way. */
export function putSetting(state: RecordedDraft, setting: Setting): boolean {
  const { file, path, dialect, owner, client, value, replaces } = setting;
  const unmet = value !== undefined && findUnmetNeed(setting.needs);
  if (unmet) state.draft.notes.push(`${path.join(".")} is not set in ${file}: ${unmet}.`);
  if (value === undefined || unmet) {
    // Another owner may still want a value here.
    if (state.record.settings.some((entry) => isAt(entry, setting) && entry.owner === owner))
      undoSetting(state, setting);
    return true;
  }
  const current = readSetting(state, setting);
  const recorded = state.record.settings.findLast((entry) => isAt(entry, setting) && !entry.paused);
  // A run that was killed may have recorded the change without making it.
  const wasNeverMade = state.record.unfinished && recorded?.was === current?.source;
  const earlier = wasNeverMade ? undefined : recorded;
  const standing = takeEntries(state, setting);
  const isSet = Bun.deepEquals(current?.value, value);
  if (current && !standing && (isSet || !replaces || earlier)) {
    // Consent to replace a value does not cover a value that the user set later. The entry stays as a record of that.
    if (earlier && !isSet) state.record.settings.push(earlier);
    if (!isSet) preserveValue(state, setting);
    return isSet;
  }
  if (!isSet) writeSetting(state, setting, value);
  const was = standing ? standing.was : current?.source;
  state.record.settings.push({ file, path, ...(dialect && { dialect }), owner, client, value, was });
  return true;
}

/** Drafts a setting over whatever the user has there, since they have just asked for that. */
export function replaceSetting(state: RecordedDraft, setting: Setting): void {
  const standing = takeEntries(state, setting);
  if (standing) state.record.settings.push(standing);
  putSetting(state, { ...setting, replaces: true });
}

/** Restores the former value, unless the user has since set another. Returns the entry if our value was still there. */
export function undoSetting(state: RecordedDraft, place: SettingPlace): ChangedSetting | undefined {
  const recorded = state.record.settings.find((entry) => isAt(entry, place) && !entry.paused);
  const standing = takeEntries(state, place);
  if (standing) restoreSetting(state, place, standing.was);
  const current = recorded && !standing ? readSetting(state, recorded) : undefined;
  if (current && current.source !== recorded?.was) preserveValue(state, place);
  return standing;
}

/**
 * Lists the settings changed at user scope. A repository's record is untrusted, so it is used only for the settings
 * that a lever declares.
 */
function listChangedSettings({ draft, record }: RecordedDraft): ChangedSetting[] {
  return draft.scope === "user" ? record.settings : [];
}

/** Undoes the chosen settings, for `remove` and for a lever's undo. Reverse order restores each file exactly. */
export function undoSettings(state: RecordedDraft, isChosen: (setting: ChangedSetting) => boolean): void {
  for (const setting of listChangedSettings(state).filter(isChosen).reverse()) undoSetting(state, setting);
}

/**
 * Restores the former values, for `disable`. A value that the user has changed since is not marked as paused, so
 * `enable` does not set it again.
 */
export function pauseSettings(state: RecordedDraft): void {
  const kept = new Map<string, ChangedSetting>();
  for (const setting of listChangedSettings(state).toReversed()) {
    const [key, undone] = [JSON.stringify([setting.file, setting.path]), undoSetting(state, setting)];
    if (!kept.has(key)) kept.set(key, undone ? { ...undone, paused: true } : setting);
  }
  state.record.settings.push(...[...kept.values()].reverse());
}

/** Sets the paused values again, for `enable`. It replaces only the value that the user first agreed to replace. */
export function resumeSettings(state: RecordedDraft): void {
  for (const setting of listChangedSettings(state).filter(({ paused }) => paused)) {
    putSetting(state, { ...setting, replaces: readSetting(state, setting)?.source === setting.was });
  }
}

/** Finds the record's entry for a key, if the file still has the value that we set. */
export function findLiveEntry(state: RecordedDraft, place: SettingPlace): ChangedSetting | undefined {
  return state.record.settings.findLast(
    (entry) => isAt(entry, place) && !entry.paused && Bun.deepEquals(entry.value, readSetting(state, place)?.value),
  );
}

export function isAt({ file, path }: SettingPlace, place: SettingPlace): boolean {
  return file === place.file && Bun.deepEquals(path, place.path);
}

function preserveValue({ draft }: RecordedDraft, { file, path }: SettingPlace): void {
  draft.preserve(`${file} (${path.join(".")})`, "your own value");
}

/** Removes a key's entries from the record, and returns the entry whose value the file still has. */
function takeEntries(state: RecordedDraft, place: SettingPlace): ChangedSetting | undefined {
  const standing = findLiveEntry(state, place);
  state.record.settings = state.record.settings.filter((entry) => !isAt(entry, place));
  return standing;
}

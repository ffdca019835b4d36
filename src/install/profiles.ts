/** A client can have several folders of user settings. Each is a profile, which is set up and undone by itself. */
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { InstallState } from "../changes/install-state.ts";
import { readHookEntries } from "../changes/own-entries.ts";
import { isMarked } from "../changes/ownership.ts";
import { readSetting } from "../changes/settings-file.ts";
import { nameAgentFile, READER } from "../clients/shared/agent-files.ts";
import { type Configurable, isInstallable, type Profile } from "../core/client.ts";
import type { Conversation } from "../core/ledger.ts";
import { findUserPlaces } from "../core/user-scope.ts";
import { attempt } from "../lib/errors.ts";
import { ancestors, isSamePath } from "../lib/files.ts";
import { movePath, shortenHome } from "../lib/home.ts";
import { sha256 } from "../lib/text.ts";
import type { Env } from "../lib/values.ts";
import {
  type AppliedLever,
  type ChangedSetting,
  keepBoth,
  listPaths,
  mapPaths,
  type RecordedProfile,
} from "../store/install-record.ts";

/**
 * Lists each client once per profile: first the folders that the environment names, and then the others in the record.
 */
export function listProfiles(state: InstallState, clients: Configurable[], env: Env): Configurable[] {
  const { record, opened } = state;
  for (const client of clients) {
    locateFormerProfiles(state, client, env);
    adoptMovedProfiles(state, client, env);
  }
  opened[0].before = structuredClone(record);
  return clients.flatMap((client) => {
    const recorded = listRecordedFolders(state, client);
    const listed = client.home.list(env);
    const named = listed.map((folder) => [...recorded, ...listed].find((one) => isSamePath(one, folder)) ?? folder);
    const folders = [...new Set([...named, ...recorded])];
    return folders.map((folder) => {
      const isUsual = folder === client.home.findUsual(env);
      // A killed run may not have made the folder yet. The client's default folder never counts as missing.
      const isMissing = recorded.includes(folder) && !existsSync(folder) && !record.unfinished && !isUsual;
      const name = folders.length > 1 && !isUsual ? `${client.name} in ${shortenHome(folder, env)}` : client.name;
      return { ...moveToProfile(client, folder, env, { isNamed: named.includes(folder), isMissing }), name };
    });
  });
}

export function findProfile({ record }: InstallState, { id, profile }: Configurable): RecordedProfile | undefined {
  return record.profiles.find(({ client, folder }) => client === id && folder === profile?.folder);
}

/** Returns a profile's entry in the record, and adds one if there is none. */
export function recordProfile(state: InstallState, client: Configurable): RecordedProfile {
  const found = findProfile(state, client);
  if (found) return found;
  const added = { client: client.id, folder: client.profile?.folder };
  state.record.profiles.push(added);
  return added;
}

export function forgetProfiles(state: InstallState, clients: Configurable[]): void {
  const leaving = clients.map((client) => findProfile(state, client));
  state.record.profiles = state.record.profiles.filter((profile) => !leaving.includes(profile));
}

/**
 * Whether an entry applies to a client. An entry without a profile applies to every profile that the environment names.
 */
export function isFor(client: Configurable, entry: Pick<AppliedLever, "client" | "profile">): boolean {
  const { id, profile } = client;
  return entry.client === id && (entry.profile ? entry.profile === profile?.folder : profile?.isNamed !== false);
}

export function isSettingIn({ id, profile }: Configurable, { client, file }: ChangedSetting): boolean {
  return client === id && dirname(file) === profile?.folder;
}

/** Whether a conversation belongs to a profile. If its log's folder is unknown or unlisted, it belongs to the first. */
export function isInProfile(
  { home: logged }: Pick<Conversation, "home">,
  { home }: Configurable,
  folder: string,
  env: Env,
): boolean {
  return isSamePath(home.list(env).find((listed) => listed === logged) ?? home(env), folder);
}

/** Where the profile's own config file is, or would be. */
export function nameProfileConfig(state: InstallState, client: Configurable): string | undefined {
  if (!client.profile) return undefined;
  const { folder, env } = client.profile;
  const words =
    basename(folder)
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const name = ["profile", ...words, sha256(`${client.id} ${shortenHome(folder, env)}`).slice(0, 6)].join("-");
  return findProfile(state, client)?.config ?? join(dirname(findUserPlaces(env).configPath), `${name}.yaml`);
}

/** Returns the client with its files relocated to a profile's folder, so that the same planners serve both scopes. */
function moveToProfile(client: Configurable, folder: string, from: Env, facts?: Partial<Profile>): Configurable {
  const env = client.home.select(from, folder);
  return {
    ...client,
    profile: { folder, env, isNamed: false, isMissing: false, ...facts },
    ...(isInstallable(client) && {
      settings: { ...client.settings, ...client.settings.forUser(env) },
      agents: { ...client.agents, folder: client.agents.userFolder(env) },
    }),
  };
}

function listRecordedFolders({ record }: InstallState, { id }: Configurable): string[] {
  return record.profiles.flatMap(({ client, folder }) => (client === id && folder) || []);
}

/** Fills in the profiles of a version 1 record, which names none. They are found among the folders above its files. */
function locateFormerProfiles(state: InstallState, client: Configurable, env: Env): void {
  const { record } = state;
  const isUnplaced = (entry: RecordedProfile): boolean => entry.client === client.id && !entry.folder;
  const unplaced = record.profiles.find(isUnplaced);
  if (unplaced) {
    const above = listPaths(record).filter(isAbsolute).flatMap(ancestors);
    const candidates = new Set([...client.home.list(env), client.home.findUsual(env), ...above]);
    const found = [...candidates].filter((folder) => holdsInstall(state, moveToProfile(client, folder, env)));
    const distinct = found.filter((folder) => found.find((one) => isSamePath(one, folder)) === folder);
    const folders = distinct.length > 0 ? distinct : [client.home(env)];
    record.profiles = record.profiles.flatMap((one) =>
      one === unplaced ? folders.map((folder) => ({ ...one, folder })) : one,
    );
  }
  const folders = listRecordedFolders(state, client);
  const levers = record.levers.flatMap((entry) => {
    if (entry.client !== client.id || entry.profile) return entry;
    const changed = record.settings.filter(({ owner }) => owner === entry.lever).map(({ file }) => dirname(file));
    const places = [folders.filter((folder) => changed.includes(folder)), folders].find((list) => list.length > 0);
    return (places ?? [client.home(env)]).map((profile) => ({ ...entry, profile }));
  });
  record.levers = levers.filter((entry) => levers.find((one) => Bun.deepEquals(one, entry)) === entry);
}

/** Whether a profile holds any of the files or settings that a release with a version 1 record installed. */
function holdsInstall(state: InstallState, client: Configurable): boolean {
  if (!isInstallable(client)) return false;
  const { record, owned } = state;
  const files = [nameAgentFile(client, READER), ...Object.keys(client.settings.ownFiles ?? {})];
  return (
    record.settings.some((setting) => isSettingIn(client, setting)) ||
    files.some((name) => owned.repo.isInstalled(name) || owned.user.isInstalled(name)) ||
    hasOurHook(state, client)
  );
}

/**
 * Updates the record for a profile that was moved or copied. Such a folder is new, but holds a recorded one's changes.
 */
function adoptMovedProfiles(state: InstallState, client: Configurable, env: Env): void {
  const { record } = state;
  for (const to of client.home.list(env)) {
    const recorded = listRecordedFolders(state, client);
    if (recorded.some((folder) => isSamePath(folder, to))) continue;
    const goneFirst = recorded.toSorted((a, b) => Number(existsSync(a)) - Number(existsSync(b)));
    const from = goneFirst.find((folder) => hasChangesOf(state, moveToProfile(client, to, env), folder));
    if (!from) continue;
    const moved = mapPaths(record, (path) => movePath(path, from, to));
    // The values in a profile's own config file are not copied along with its folder.
    const profiles = moved.profiles.map((one) => (one.folder === to ? { ...one, config: undefined } : one));
    const copied = { ...moved, profiles, levers: moved.levers.filter(({ file }) => !file) };
    Object.assign(record, existsSync(from) ? keepBoth(record, copied) : moved);
  }
}

function hasChangesOf(state: InstallState, client: Configurable, from: string): boolean {
  const { record, draft } = state;
  const { folder = "", env = {} } = client.profile ?? {};
  const move = (path: string): string => movePath(path, from, folder);
  const hasFile = [...record.files, ...record.agents].some(
    ({ name }) => move(name) !== name && isMarked(attempt(() => draft.read(move(name))) ?? ""),
  );
  const hasSetting = record.settings.some(
    ({ file, path, dialect, value }) =>
      move(file) !== file &&
      Bun.deepEquals(attempt(() => readSetting(state, { file: move(file), path, dialect }))?.value, value),
  );
  // The user may have chosen the same value, or registered the hook by hand, so neither alone shows a copy.
  if (existsSync(from)) return hasFile || (hasSetting && hasOurHook(state, client));
  return hasFile || hasOurHook(state, client) || (hasSetting && folder !== client.home.findUsual(env));
}

function hasOurHook({ draft }: InstallState, client: Configurable): boolean {
  if (!isInstallable(client)) return false;
  return (
    attempt(() => readHookEntries(draft, client.settings.hookFile.name))?.some(({ kind }) => kind === "ours") ?? false
  );
}

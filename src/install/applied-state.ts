/** How much of each lever is still in place, for `doctor`, `status` and the realised savings. */

import { existsSync } from "node:fs";
import { findOwnEntries } from "../changes/own-entries.ts";
import { isAt } from "../changes/settings.ts";
import { parseFormer, readSetting } from "../changes/settings-file.ts";
import type { Configurable } from "../core/client.ts";
import { findUnmetNeed } from "../core/desired.ts";
import type { Conversation } from "../core/ledger.ts";
import { withPolicyView } from "../core/organisation.ts";
import type { Config } from "../levers/table.ts";
import { attempt } from "../lib/errors.ts";
import type { Env } from "../lib/values.ts";
import { openOwnConfig, openUser } from "../project/user.ts";
import { type AppliedLever, listAppliedLevers } from "../store/applied.ts";
import { type PolicyRecord, readInstalledPolicy, viewWithout } from "../store/policy-record.ts";
import { AppliedRecord } from "./applied-record.ts";
import {
  composeDesiredState,
  type Installation,
  narrowInstallation,
  openInstallation,
  refineForProfile,
} from "./installation.ts";
import { inspectPolicy } from "./policy-state.ts";
import { isFor, isInProfile, isSettingIn } from "./profiles.ts";

/** A value that a lever has set, or wants set, in the client's settings. */
export interface SettingState {
  file: string;
  path: string[];
  value: unknown;
  /** The user's value before we set ours. Undefined if the key was absent. */
  former: unknown;
  /** The value now in the file. Undefined if the key is absent, or the file does not parse. */
  current: unknown;
  stands: boolean;
  /** The value is still as we wrote it, but the lever now wants another, as after an upgrade of the client. */
  isStale: boolean;
  /** False if we never wrote the value, as when the user's own value was in the way. */
  wasSet: boolean;
  /** False if an earlier release wrote the value and the lever no longer uses it, or if the client may refuse it. */
  isWanted: boolean;
}

export interface LeverState {
  /** Empty for a lever that works through the mod or a hook. */
  settings: SettingState[];
  /** The events on which the lever needs our hook, but for which the client's hook file has no entry. */
  missingEvents: string[];
  /** The files that the lever needs and that are missing, such as the mod's. */
  missingFiles: string[];
}

export interface AppliedState extends AppliedLever, LeverState {
  /** An environment that names only the entry's profile. */
  env: Env;
  /** The user's config for the entry's profile. */
  config: Config;
  /** Whether a conversation belongs to the entry's client and profile. */
  covers(conversation: Pick<Conversation, "client" | "home">): boolean;
  /** Whether the lever is on, and its keys in our config and all of its parts in the client are as we left them. */
  stands: boolean;
  /** None of the lever's settings is still in place. For a lever without settings, a hook entry or a file is gone. */
  isLost: boolean;
  /** The organisation's policy applied the lever, and not `optimize`. */
  byPolicy: boolean;
}

/**
 * Reads the levers that the user or a policy has applied. A key that both have applied counts as the user's. The
 * policy's settings are hidden from each `env`, so that they are not mistaken for an earlier choice.
 */
export async function readAppliedStates(env: Env): Promise<AppliedState[]> {
  const [own, policy] = [await readOwnStates(env), attempt(readInstalledPolicy)];
  if (!policy) return own;
  const managed = (await readPolicyStates(policy, env)).filter(
    ({ values, client }) =>
      !own.some((one) => one.client === client && Object.keys(values).some((key) => key in one.values)),
  );
  return [...managed, ...own].map((state) => ({ ...state, env: withPolicyView(state.env, viewWithout(policy)) }));
}

async function readPolicyStates(policy: PolicyRecord, env: Env): Promise<AppliedState[]> {
  const { config } = openUser(env);
  const all = await inspectPolicy(policy, env);
  // The levers of unused clients are left out, unless the person uses no client at all.
  const used = all.filter(({ client }) => existsSync(client.home(env)));
  return (used.length > 0 ? used : all)
    .filter(({ ownKey }) => !ownKey)
    .map(({ entry, missing }) => ({
      ...entry,
      ...{ settings: [], missingEvents: [], missingFiles: [], env, config },
      covers: ({ client }) => client === entry.client,
      stands: missing.length === 0,
      isLost: missing.length > 0,
      byPolicy: true,
    }));
}

async function readOwnStates(env: Env): Promise<AppliedState[]> {
  const installation = await openInstallation(openOwnConfig(env), env);
  const record = new AppliedRecord(installation);
  return listAppliedLevers(installation.record).flatMap((entry) => {
    const client = installation.configurable.find((one) => isFor(one, entry));
    if (!client?.profile) return [];
    const { folder, env: own } = client.profile;
    const config = refineForProfile(installation, client, installation.project.config);
    const covers: AppliedState["covers"] = (one) => one.client === client.id && isInProfile(one, client, folder, env);
    const state = inspectLever(installation, client, entry.lever);
    const stands = config.enabled && record.isStanding(entry) && isInPlace(state);
    return { ...entry, ...state, env: own, config, covers, stands, isLost: isLost(state), byPolicy: false };
  });
}

export function inspectLever(
  installation: Installation,
  client: Configurable,
  lever: string,
  config = installation.project.config,
): LeverState {
  const { draft, record } = installation;
  const alone = narrowInstallation(installation, client, [lever]);
  const { hooks, files, settings = [] } = composeDesiredState(alone, client, config);
  const recorded = record.settings.filter((setting) => setting.owner === lever && isSettingIn(client, setting));
  const wanted = settings.filter(({ value, needs }) => value !== undefined && !findUnmetNeed(needs));
  const outdated = recorded.filter((one) => !wanted.some((other) => isAt(one, other)));
  const present = (hooks && attempt(() => findOwnEntries(draft, hooks.file)))?.map((one) => one.registration) ?? [];
  const needed = hooks?.file.registrations.filter(({ trigger }) => hooks.triggers.includes(trigger)) ?? [];
  return {
    settings: [...wanted, ...outdated].map((setting) => {
      const { file, path, value } = setting;
      const entry = recorded.findLast((one) => isAt(one, setting));
      const current = attempt(() => readSetting(installation, setting))?.value;
      const former = entry && attempt(() => parseFormer(entry));
      const isCurrent = Bun.deepEquals(current, value);
      const isStale = !isCurrent && entry !== undefined && Bun.deepEquals(current, entry.value);
      const [stands, wasSet] = [isCurrent || isStale, Boolean(entry)];
      return { file, path, value, former, current, stands, isStale, wasSet, isWanted: wanted.includes(setting) };
    }),
    missingEvents: [...new Set(needed.filter((one) => !present.includes(one)).map(({ event }) => event))],
    // A lever that still works through an earlier release's setting does not need the mod's files.
    missingFiles: (outdated.length > 0 ? [] : files).flatMap(({ names, scope, text }) => {
      const name = scope && text !== undefined && names[scope];
      return name && attempt(() => draft.read(name)) === undefined ? name : [];
    }),
  };
}

/** Lists the settings that are not in place. A user's own value that we never replaced does not count. */
export function listLostSettings({ settings }: LeverState): SettingState[] {
  return settings.filter(({ stands, wasSet, current }) => !stands && (wasSet || current === undefined));
}

function isInPlace(state: LeverState): boolean {
  return [listLostSettings(state), state.missingEvents, state.missingFiles].every((list) => list.length === 0);
}

function isLost({ settings, missingEvents, missingFiles }: LeverState): boolean {
  if (settings.length > 0) return !settings.some(({ stands }) => stands);
  return missingEvents.length + missingFiles.length > 0;
}

/** What the organisation's policy has applied on this machine, since when, and how much of it is in effect. */
import { mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { listHookEntries } from "../changes/hook-entries.ts";
import { loadInstallable } from "../clients/installable.ts";
import type { Installable } from "../core/client.ts";
import type { Trigger } from "../core/client-setup.ts";
import { attempt } from "../lib/errors.ts";
import { readSettings } from "../lib/settings-files.ts";
import { userFolder } from "../lib/user-folders.ts";
import { asText, dig, type Env, type Fields } from "../lib/values.ts";
import { replaceFile } from "../lib/write.ts";
import { openUser } from "../project/user.ts";
import type { AppliedLever } from "../store/applied.ts";
import { INSTALLED_POLICY, type PolicyRecord } from "../store/policy-record.ts";

export interface PolicyLeverState {
  /** The entry's `applied_utc` is when the lever reached this machine. */
  entry: AppliedLever;
  client: Installable;
  /** The parts of the lever that the client does not apply, in words. */
  missing: string[];
  /** A key for which the person's own config has another value that wins over the policy's. */
  ownKey: string | undefined;
  /** The lever has no setting, and works through the policy's plugin. */
  isByMod: boolean;
  /** Whether any part of the lever runs our binary. */
  callsBinary: boolean;
}

const ARRIVALS = "policy-arrivals.json";

export async function inspectPolicy(policy: PolicyRecord, env: Env): Promise<PolicyLeverState[]> {
  const clients = await loadInstallable();
  const config: Fields = openUser(env).config;
  return dateByArrival(policy.levers, env).flatMap((entry) => {
    const client = clients.find(({ id }) => id === entry.client);
    const inEffect = client?.settings.policy?.readInEffect(env);
    if (!client || !inEffect) return [];
    const listOwned = <Part extends { client: string; owner: string }>(parts: Part[]): Part[] =>
      parts.filter((part) => part.client === client.id && part.owner === entry.lever);
    const [settings, hooks] = [listOwned(policy.settings), listOwned(policy.hooks)];
    const isByMod = settings.length === 0;
    const lost = settings.filter(({ path, value }) => !Bun.deepEquals(dig(inEffect, ...path), value));
    const triggers: string[] = listManagedTriggers(client, env);
    const missing = [
      ...lost.map(({ path }) => path.join(".")),
      ...(isByMod && !client.settings.policy?.hasPlugin?.(env) ? ["our plugin"] : []),
      ...(hooks.some(({ trigger }) => !triggers.includes(trigger)) ? ["our hooks"] : []),
    ];
    const differs = ([key, value]: [string, unknown]): boolean =>
      ![value].flat().every((item) => [config[key]].flat().includes(item));
    const ownKey = isByMod ? (config.enabled ? Object.entries(entry.values).find(differs)?.[0] : "enabled") : undefined;
    return { entry, client, missing, ownKey, isByMod, callsBinary: isByMod || hooks.length > 0 };
  });
}

/** Whether people's own hooks are banned, but the policy's plugin and hooks provide all that is wanted. */
export async function isServedByPolicy(
  client: Installable,
  wanted: { triggers: Trigger[]; mod: boolean },
  env: Env,
): Promise<boolean> {
  const managed = listManagedTriggers(client, env);
  const isBanned = client.settings.policy?.allowsOnlyManaged(env);
  const modObstacle = wanted.mod && (await client.load.mod?.())?.findObstacle(env);
  return Boolean(isBanned) && !modObstacle && wanted.triggers.every((trigger) => managed.includes(trigger));
}

/** Lists the triggers for which an administrator has registered our hook. Those run even if users' hooks are banned. */
function listManagedTriggers({ settings }: Installable, env: Env): Trigger[] {
  const entries = attempt(() => listHookEntries(settings.policy?.readInEffect(env) ?? {})) ?? [];
  return settings.hookFile.registrations
    .filter(({ event, entry }) =>
      entries.some((one) => one.kind === "ours" && one.event === event && one.matcher === entry.matcher),
    )
    .map(({ trigger }) => trigger);
}

/**
 * Dates each lever by when it reached this machine, which is the change time of the policy's record. The next policy
 * replaces that file, so each lever's first arrival is stored.
 */
function dateByArrival(levers: AppliedLever[], env: Env): AppliedLever[] {
  const path = join(userFolder("data", env), ARRIVALS);
  const known = readSettings("/", path);
  const installed = statSync(INSTALLED_POLICY).ctimeMs;
  const arrivals: Fields = {};
  const dated = levers.map((entry) => {
    const key = `${entry.lever} ${entry.client} ${entry.applied_utc}`;
    const time = asText(known[key]) ?? new Date(Math.max(Date.parse(entry.applied_utc) || 0, installed)).toISOString();
    arrivals[key] = time;
    return { ...entry, applied_utc: time };
  });
  if (!Bun.deepEquals(known, arrivals)) {
    attempt(() => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      replaceFile(path, Buffer.from(JSON.stringify(arrivals)), undefined, 0o600);
    });
  }
  return dated;
}

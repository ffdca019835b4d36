/** Whether each lever of the user-wide install is still in place, after the user or another tool has changed a file. */
import { adviseSetup, broken, type Check, warning } from "../core/check.ts";
import type { Configurable, Profile } from "../core/client.ts";
import { AppliedRecord } from "../install/applied-record.ts";
import { inspectLever, listLostSettings, type SettingState } from "../install/applied-state.ts";
import type { Installation } from "../install/installation.ts";
import { findProfile, isFor } from "../install/profiles.ts";
import { shortenHome } from "../lib/home.ts";
import { plural } from "../lib/text.ts";

/** Matches a `setup` command that asks for nothing new. */
const PLAIN_SETUP = /token-optimizer setup(?: --(?:scope|client) [\w-]+)*(?![\w-]| --)/g;

/** `hasOwnFault` says that the lever's own checks have found it broken, which covers its hook entries and files. */
export function checkLeverDrift(
  installation: Installation,
  client: Configurable,
  lever: string,
  hasOwnFault: boolean,
): Check[] {
  const { project, env } = installation;
  if (!client.profile || !project.config.enabled) return [];
  const record = new AppliedRecord(installation);
  const entry = record.entries.findLast((one) => one.lever === lever && isFor(client, one));
  const state = inspectLever(installation, client, lever);
  const hasSiblings = installation.record.profiles.filter((one) => one.client === client.id).length > 1;
  const undo = `token-optimizer optimize --undo --only ${lever}${hasSiblings ? spellProfileFlag(client.profile) : ""}`;
  const advise = (flags = ""): string =>
    entry
      ? `to put it back, run: token-optimizer optimize --only ${lever}${flags}; to leave it out: ${undo}`
      : adviseSetup(client);
  if (entry && !record.isStanding(entry)) {
    const value = `your config no longer has the ${Object.keys(entry.values).join(", ")} that optimize set`;
    return [warning(lever, value, `none, if you meant it. To take out the rest of the lever, run: ${undo}`)];
  }

  const name = ([first, ...others]: SettingState[]): string => {
    const more = others.length > 0 ? ` and ${plural(others.length, "more setting")}` : "";
    return `${first?.path.join(".")}${more} in ${shortenHome(first?.file ?? "", env)}`;
  };
  const { gone = [], changed = [] } = Object.groupBy(listLostSettings(state), ({ current }) =>
    current === undefined ? "gone" : "changed",
  );
  const [file] = state.missingFiles;
  const parts = [
    ...(state.missingEvents.length > 0 ? [`our hook on ${state.missingEvents.join(", ")}`] : []),
    ...(file ? [shortenHome(file, env)] : []),
  ];
  // The files and hook entries of what setup installed have checks of their own.
  const missing = [...(gone.length > 0 ? [name(gone)] : []), ...(entry && !hasOwnFault ? parts : [])];
  const outdated = state.settings.filter(({ stands, isWanted }) => stands && !isWanted);
  const checks: Check[] = [];
  if (missing.length > 0)
    checks.push((entry ? broken : warning)(lever, `not in effect without ${missing.join(" and ")}`, advise()));
  if (changed.length > 0) {
    const fix = entry ? advise(` --with ${lever}`) : "none, if you meant it";
    checks.push(warning(lever, `another value has replaced our ${name(changed)}`, fix));
  }
  const update = entry ? `run: token-optimizer optimize --only ${lever}` : adviseSetup(client);
  if (outdated.length > 0) checks.push(warning(lever, `our ${name(outdated)} should no longer be there`, update));
  const stale = state.settings.filter(({ isStale }) => isStale);
  if (stale.length > 0) checks.push(warning(lever, `our ${name(stale)} is out of date`, update));
  return checks;
}

/** Checks for a profile whose folder is gone. It may have been moved, or be on a drive that is not mounted. */
export function checkMissingProfile({ profile, home }: Configurable): (Check & { fix: string })[] {
  if (!profile?.isMissing) return [];
  const fix = `if you moved it, set ${home.variable} to its new place; if you deleted it, run: token-optimizer optimize --undo${spellProfileFlag(profile)}`;
  return [{ label: "profile", value: `${profile.folder} was not found`, status: "warning", fix }];
}

/**
 * Adapts the command in a fix to the profile. If only `optimize` has set it up, `setup` would install more than it
 * mends. Both commands act only on the profiles that the environment names.
 */
export function adaptFixToProfile(check: Check, installation: Installation, client: Configurable): Check {
  const { profile, home } = client;
  if (check.status === "ok" || !profile || !/token-optimizer (setup|optimize)/.test(check.fix)) return check;
  const levers = findProfile(installation, client)?.only_levers ?? [];
  const mend = `token-optimizer optimize --only ${levers.join(",")}`;
  const fix = levers.length > 0 ? check.fix.replace(PLAIN_SETUP, mend) : check.fix;
  if (profile.isNamed) return { ...check, fix };
  const isUsual = profile.folder === home.findUsual(profile.env);
  return { ...check, fix: `with ${home.variable} ${isUsual ? "unset" : `set to ${profile.folder}`}, ${fix}` };
}

function spellProfileFlag({ folder }: Profile): string {
  return ` --profile '${folder.replaceAll("'", "'\\''")}'`;
}

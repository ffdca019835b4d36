/** How the two scopes meet in the folder where `doctor` was run, and whether the user-wide files are up to date. */
import { hashText } from "../changes/ownership.ts";
import { locateProblems } from "../config/problems.ts";
import { adviseSetup, broken, type Check, ok, warning } from "../core/check.ts";
import type { Installable } from "../core/client.ts";
import { findUserPlaces } from "../core/user-scope.ts";
import type { Installation } from "../install/installation.ts";
import { hasOwnInstall } from "../project/open.ts";
import { locateRepository } from "../project/repository.ts";
import { refineUserConfig } from "../project/user.ts";
import { summariseConfig } from "./summary.ts";

export function checkScopes({ project, env, cwd }: Installation): Check[] {
  const places = findUserPlaces(env);
  if (project.scope === "repo") {
    return places.isRecorded ? [ok("user scope", "also set up")] : [];
  }
  const label = "this repository";
  const scope = ok("scope", `user, for every repository (${project.configPath})`);
  const repository = locateRepository(cwd);
  if (!repository.configPath) return [scope];
  if (hasOwnInstall(repository)) return [scope, ok(label, "has its own install; doctor --scope repo checks it")];

  const refined = refineUserConfig(places, repository, "none", env);
  const problems = locateProblems(refined).filter(({ file }) => file === repository.configPath);
  const summary = summariseConfig(refined.config).map(([key, value]) => `${key} ${value}`);
  const optsOut = project.config.enabled && !refined.config.enabled;
  return [
    scope,
    ok(label, `${optsOut ? "opts out" : `refines your config, to ${summary.join(", ")}`} (${repository.configPath})`),
    ...problems.map(({ severity, message }) =>
      severity === "error"
        ? broken(label, message, "correct it; until then every read here passes")
        : warning(label, message, "delete it there, or set it in your own config"),
    ),
  ];
}

/** Checks that the plugin is up to date, since an upgrade of the binary leaves it as the earlier release wrote it. */
export function checkPlugin({ draft, owned }: Installation, client: Installable): Check[] {
  const files = Object.entries(client.settings.ownFiles ?? {});
  if (files.length === 0) return [];
  const differing = files.filter(([name, text]) => hashText(draft.read(name) ?? "") !== hashText(text));
  if (differing.length === 0) return [ok("plugin", "up to date")];
  const [edited] = differing.find(([name]) => !["absent", "pristine"].includes(owned.repo.ownershipOf(name))) ?? [];
  return [
    edited
      ? warning("plugin", `${edited} was edited`, `delete it, then ${adviseSetup(client)}`)
      : warning("plugin", "missing, or written by another release", adviseSetup(client)),
  ];
}

/** Adds the user scope to the command in a fix, which is worded for a repository. */
export function adaptFixToUserScope(check: Check): Check {
  if (check.status === "ok") return check;
  return {
    ...check,
    fix: check.fix.replace(/token-optimizer (setup|enable|probe|remove)\b(?![^;,]* --scope)/g, "$& --scope user"),
  };
}

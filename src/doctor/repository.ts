/** The checks that hold for every client. */
import { MANIFEST, PENDING } from "../changes/manifest.ts";
import { findDrift } from "../changes/reconcile.ts";
import { isOffByEnv } from "../config/mode.ts";
import { locateProblems } from "../config/problems.ts";
import type { Check } from "../core/check.ts";
import { broken, ok, warning } from "../core/check.ts";
import type { Project } from "../core/project.ts";
import { CONFIG_FILE } from "../core/project.ts";
import { type Installation, listOwnedNames, PROBE_SCRIPT } from "../install/installation.ts";

const RUN_SETUP = "run: token-optimizer setup";

export function checkRepository(installation: Installation): Check[] {
  const { project, env } = installation;
  if (!project.configPath) return [broken("config", `no ${CONFIG_FILE} was found`, RUN_SETUP)];
  return [
    ...checkConfig(project),
    project.config.enabled ? ok("enabled", "true") : warning("enabled", "false", "run: token-optimizer enable"),
    ...(isOffByEnv(env)
      ? [warning("environment", "TOKEN_OPTIMIZER_MODE=off", "unset it before you start the client")]
      : []),
    checkDrift(installation),
  ];
}

function checkConfig(project: Project): Check[] {
  const problems = locateProblems(project).map(({ severity, message }) =>
    severity === "error"
      ? broken("config", message, "correct it; until then every read passes")
      : warning("config", message, "correct its spelling, or delete it"),
  );
  const valid = problems.every(({ status }) => status !== "broken");
  return valid ? [ok("config", `valid, version ${project.config.version}`), ...problems] : problems;
}

function checkDrift(installation: Installation): Check {
  const { draft, owned } = installation;
  const label = "manifest drift";
  if (draft.read(PENDING) !== undefined) return broken(label, "a setup was interrupted", "run it again, or run remove");
  if (draft.read(MANIFEST) === undefined) return warning(label, `there is no ${MANIFEST}`, RUN_SETUP);
  const drifted = findDrift(owned.repo, listOwnedNames(installation))
    // The probe's folder is not committed, so a fresh clone lacks the script.
    .filter(({ name, missing }) => !(missing && name === PROBE_SCRIPT))
    .map(({ name, missing }) => `${name} (${missing ? "missing" : "locally modified"})`);
  const fix = "none, if you meant it: setup and remove keep edits, and setup restores a missing file";
  return drifted.length === 0 ? ok(label, "none") : warning(label, drifted.join(", "), fix);
}

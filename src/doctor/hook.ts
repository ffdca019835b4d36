/** Whether our hook is registered, can run, and has run. */
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { relativeName } from "../changes/draft.ts";
import { readHookEntries } from "../changes/own-entries.ts";
import { makeSampleText } from "../clients/shared/probe-session.ts";
import { adviseSetup, broken, type Check, ok, warning } from "../core/check.ts";
import type { Installable } from "../core/client.ts";
import type { OwnEntry } from "../core/client-setup.ts";
import { canUseFolder, type Project } from "../core/project.ts";
import { REPOSITORY_ONLY } from "../core/user-scope.ts";
import { findBinaryProblem, nameInvocation, readLastingPath } from "../install/binary.ts";
import type { Installation } from "../install/installation.ts";
import { setUpTrial } from "../install/trial.ts";
import type { Config } from "../levers/table.ts";
import { attempt, messageOf } from "../lib/errors.ts";
import { ancestors } from "../lib/files.ts";
import { homeOf } from "../lib/home.ts";
import { cleanEnv, run, withScratch } from "../lib/scratch.ts";
import type { Env } from "../lib/values.ts";
import { changesCalls } from "../project/interceptors.ts";
import { defaultConfig } from "../project/repository.ts";
import { readDecisionLog } from "../store/log-reader.ts";
import { readLastFired } from "../store/state.ts";

export async function checkHook(
  installation: Installation,
  client: Installable,
  entry: OwnEntry | undefined,
  isQuick = false,
): Promise<Check[]> {
  const { project, env } = installation;
  const fired = project.stateDir && readLastFired(project.stateDir, client.id);
  return [
    checkRegistration(installation, client, entry),
    // An edited command is not run, since it is the repository's code, which is not trusted.
    ...(entry?.kind === "ours" ? [isQuick ? checkBinary(env) : await tryCommand(client, entry.command, env)] : []),
    ok("hook last fired", fired ? `${fired.toISOString().slice(0, 19)}Z` : "never, or not in the last week"),
    checkStateFolder(project),
  ];
}

export function checkBinary(env: Env): Check {
  const label = "hook command";
  const problem = findBinaryProblem(env);
  return problem ? (problem.broken ? broken : warning)(label, problem.value, problem.fix) : ok(label, "not tried");
}

function checkRegistration({ draft }: Installation, client: Installable, entry: OwnEntry | undefined): Check {
  const label = "hook registered";
  const file = client.settings.hookFile.name;
  const setup = adviseSetup(client);
  try {
    const old = readHookEntries(draft, file).some(({ kind }) => kind === "optimize.sh");
    if (!entry) {
      return broken(label, old ? `no: ${file} still runs optimize.sh` : `no: ${file} has no entry of ours`, setup);
    }
  } catch (error) {
    return broken(label, messageOf(error), "correct the file: until then the client ignores all of it");
  }
  if (entry.kind !== "ours") {
    const fix = `to restore it, delete the entry and ${setup}`;
    return warning(label, `in ${file}, with an edited command, which was not run`, fix);
  }
  return entry.registration?.formerMatchers?.some((former) => former === entry.matcher)
    ? warning(label, `in ${file}, with the matcher of an earlier release, which misses some tools`, setup)
    : ok(label, `yes (${file})`);
}

/** Runs the command as the client would, in a scratch repository, where its log line shows that it reached a binary. */
function tryCommand(client: Installable, command: string, env: Env): Promise<Check> {
  return withScratch(async (scratch) => {
    const label = "hook command";
    await setUpTrial(scratch, { client }, { "sample.txt": makeSampleText("the end") });
    const { tool, input } = client.hooks.readCall(join(scratch.repo, "sample.txt"), { first: 1 });
    // Clients that share a hook file are told apart only by payloads that have a timestamp, as their real ones do.
    const timestamp = client.hooks.recognises && new Date().toISOString();
    const shell = process.platform === "win32" ? ["powershell", "-NoProfile", "-Command"] : ["/bin/sh", "-c"];
    const { exitCode, milliseconds } = await run([...shell, command], {
      cwd: scratch.repo,
      env: { ...cleanEnv(scratch, env), HOME: homeOf(env), PATH: readLastingPath(env), ...REPOSITORY_ONLY },
      stdin: JSON.stringify({ session_id: "doctor", timestamp, cwd: scratch.repo, tool_name: tool, tool_input: input }),
      timeoutSeconds: 5,
    });
    const { decisions } = readDecisionLog([join(scratch.repo, defaultConfig().log)]);
    const problem = findBinaryProblem(env);
    if (exitCode === null) {
      return broken(label, "it did not finish in 5 s", "try again, and check whether a virus scanner holds it up");
    }
    if (exitCode !== 0 || Object.keys(decisions).every((outcome) => outcome === "degraded")) {
      return broken(
        label,
        problem?.broken ? problem.value : "it did not see a large read",
        `run: ${nameInvocation(env)} install`,
      );
    }
    const value = `works; latency ${milliseconds.toFixed(1)} ms (measured once, shell included)`;
    return problem ? warning(label, `${value}; ${problem.value}`, problem.fix) : ok(label, value);
  });
}

function checkStateFolder(project: Project<Config>): Check {
  const { scope, root, stateDir, config } = project;
  const label = "state folder";
  const problem = changesCalls(config) ? broken : warning;
  const effect = "so nothing is held back or counted";
  if (!stateDir) return problem(label, `none, ${effect}`, "set state_dir to a folder in the repository");
  const name = scope === "user" ? stateDir : relativeName(root, stateDir);
  if (!canUseFolder(project, stateDir)) {
    return problem(label, `${name} is missing, ${effect}`, "run: token-optimizer setup");
  }
  const exists = existsSync(stateDir);
  const folder = ancestors(stateDir).find((one) => existsSync(one)) ?? root;
  const usable = statSync(folder).isDirectory() && attempt(() => accessSync(folder, constants.W_OK) ?? true);
  if (!usable) return problem(label, `${name} cannot be written, ${effect}`, "make it a folder that you can write to");
  return ok(label, exists ? name : `${name} (the hook will make it)`);
}

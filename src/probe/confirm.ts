/** Runs a real client offline, without and with the chosen levers, to see that each has its effect in this version. */
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { applySteps } from "../changes/plan.ts";
import type { Detected } from "../clients/shared/detect.ts";
import { warmUpBinary } from "../clients/shared/first-start.ts";
import { exitProblem, playSession } from "../clients/shared/session.ts";
import type { ClientWith, Configurable } from "../core/client.ts";
import type { ModelRequest, OfflineDriver } from "../core/driver.ts";
import type { LeverTrial, TrialNeeds, TrialRun } from "../core/lever-trial.ts";
import { MOD_PROBE_VARIABLE } from "../core/mod.ts";
import type { LeverChoice } from "../install/applied-record.ts";
import { loadInstallers, openInstallation } from "../install/installation.ts";
import { planOptimize } from "../install/optimize.ts";
import { makeRepository } from "../install/trial.ts";
import { type Config, LEVERS } from "../levers/table.ts";
import { readText } from "../lib/files.ts";
import { cleanEnv, pathWithBinary, withScratch } from "../lib/scratch.ts";
import { MAX_SETTINGS_BYTES } from "../lib/settings-files.ts";
import type { Env, Fields } from "../lib/values.ts";
import { writeScratchFile } from "../lib/write.ts";
import { defaultConfig } from "../project/repository.ts";
import { openUser } from "../project/user.ts";

export interface Confirmation {
  /** An unconfirmed lever could not be tried. A failed one was tried, and must not be applied. */
  result: "confirmed" | "unconfirmed" | "failed";
  evidence: string;
}

export interface TrialTarget {
  client: ClientWith<"driver", Configurable>;
  detected: Detected;
  env: Env;
}

/**
 * Returns a confirmation for each of a client's choices, in order. `config` is the user's, with all of the choices'
 * values.
 */
export async function confirmLevers(
  installed: TrialTarget,
  choices: LeverChoice[],
  config: Config,
): Promise<Confirmation[]> {
  const { detected } = installed;
  const { driver } = installed.client;
  const client = { ...installed.client, driver: driver.forVersion?.(detected.version) ?? driver };
  const target = { ...installed, client };
  const [installers, mod] = await Promise.all([loadInstallers(), client.load.mod?.()]);
  const trialConfig: Config = Object.assign(defaultConfig(), ...choices.map(({ values }) => values));
  const runOnce = shareRuns(target, choices);

  const confirm = async ({ lever }: LeverChoice): Promise<Confirmation> => {
    const planTrial = await LEVERS.find(({ id }) => id === lever)?.load.trial?.();
    const trial = await planTrial?.({ client, version: detected.version, config: trialConfig, env: target.env });
    const installer = installers.find((one) => one.lever === lever);
    const fallsBack = installer?.worksWithoutMod?.(config) && mod?.findObstacle(target.env);
    const needsMod = mod && installer?.needsMod?.(config) && !fallsBack;
    const [probed, judged] = await Promise.all([
      needsMod && runOnce({ env: { [MOD_PROBE_VARIABLE]: mod.trialTool }, homeFiles: mod.trialFiles }, false),
      trial && judgeTrial(trial, runOnce),
    ]);
    if (typeof probed === "string") return { result: "failed", evidence: `it could not be tried: ${probed}` };
    if (probed && mod?.listsTool(probed.main[0].body, mod.trialTool)) {
      const isTooOld = detected.version && Bun.semver.order(detected.version, mod.since) < 0;
      const evidence = isTooOld
        ? `it needs our mod, which this version of ${client.name} does not load`
        : `it needs our mod, which had no effect in an offline run of ${client.name}`;
      return { result: "failed", evidence };
    }
    const limit = "one offline prompt cannot show its effect";
    return judged ?? { result: "unconfirmed", evidence: probed ? `the mod loads, but ${limit}` : limit };
  };
  return Promise.all(choices.map(confirm));
}

/** The result is the run's requests, or why there are none. */
type RunOnce = (needs: TrialNeeds, isOptimized: boolean) => Promise<TrialRun | string>;

/** Hooks and the mod have time limits, so no more clients run at once than there are cores. */
function shareRuns(target: TrialTarget, choices: LeverChoice[]): RunOnce {
  const runs = new Map<string, ReturnType<RunOnce>>();
  return (needs, isOptimized) => {
    const key = JSON.stringify([needs, isOptimized]);
    const earlier = [...runs.values()].at(-availableParallelism());
    const run =
      runs.get(key) ?? Promise.resolve(earlier).then(() => runClient(target, needs, isOptimized ? choices : []));
    runs.set(key, run);
    return run;
  };
}

async function judgeTrial({ needs = {}, judge }: LeverTrial, runOnce: RunOnce): Promise<Confirmation | undefined> {
  const [before, after] = await Promise.all([runOnce(needs, false), runOnce(needs, true)]);
  if (typeof before === "string") return { result: "failed", evidence: `it could not be tried: ${before}` };
  if (typeof after === "string") return { result: "failed", evidence: `with the changes, ${after}` };
  const verdict = judge(before, after);
  return verdict && { result: verdict.works ? "confirmed" : "failed", evidence: verdict.evidence };
}

function runClient(target: TrialTarget, needs: TrialNeeds, choices: LeverChoice[]): Promise<TrialRun | string> {
  const { client, detected, env } = target;
  return withScratch(async (scratch) => {
    const PATH = pathWithBinary(scratch, env);
    const startProblem = await warmUpBinary(scratch, { ...env, PATH });
    if (startProblem) return startProblem;
    makeRepository(scratch.repo, {});
    const home = cleanEnv(scratch, env);
    const installation = await openInstallation(openUser(home), home);
    const requests: Record<keyof TrialRun, ModelRequest[]> = { main: [], worker: [], other: [] };
    const driver: OfflineDriver = {
      ...client.driver,
      // The client's offline settings come first, since they can share a file with the levers'.
      offline(...place) {
        const offline = client.driver.offline(...place);
        for (const [name, text] of Object.entries(needs.homeFiles ?? {})) {
          const path = join(scratch.home, name);
          writeScratchFile(path, text + (readText(path, MAX_SETTINGS_BYTES) ?? ""));
        }
        const tried = choices.map((choice) => ({ ...choice, values: replaceValues(choice.values, needs.standIns) }));
        applySteps(planOptimize(installation, { choices: tried, consented: choices.map(({ lever }) => lever) }).steps);
        return { ...offline, args: [...offline.args, ...(needs.args ?? [])] };
      },
      respond(request, answer, id) {
        const thread = answer === undefined ? undefined : client.driver.threadOf(request, requests.main[0]);
        const input = (thread === "main" && needs.inputTokens?.[requests.main.length]) || request.usage.input;
        requests[thread ?? "other"].push(request);
        const usage = { ...request.usage, input, cached: Math.min(input, request.usage.cached) };
        return client.driver.respond({ ...request, usage }, answer, id);
      },
    };
    const session = await playSession({
      driver,
      executable: detected.path,
      scratch,
      prompt: needs.prompt ?? "Say that you are done.",
      script: { main: needs.answers ?? [], worker: [] },
      env: { ...detected.env, ...needs.env, PATH },
    });
    const [first, ...later] = requests.main;
    if (first && session.exitCode === 0) return { ...requests, main: [first, ...later] };
    return exitProblem(session) ?? "the client sent no request";
  });
}

function replaceValues(values: Fields, standIns: Fields = {}): Fields {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, standIns[key] ?? value]));
}

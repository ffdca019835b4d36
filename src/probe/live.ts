import { join } from "node:path";
import { READER } from "../clients/shared/agent-files.ts";
import { sampleText, setUpTrial } from "../install/trial.ts";
import { run, withScratch } from "../lib/scratch.ts";
import { exitProblem, type ProbeResult, type Target } from "./probe.ts";

const TIMEOUT_SECONDS = 240;

/** Adds what only a provider can show: one small delegation with the user's own account, in a scratch repository. */
export function probeLive(
  { client, driver, detected, model, env }: Target,
  { fixture }: ProbeResult,
): Promise<ProbeResult> {
  return withScratch(async (scratch) => {
    setUpTrial(scratch, { client, mode: "off", model }, { "sample.txt": sampleText("the end") });
    const prompt =
      `Delegate this to the ${READER} subagent, name no model, and wait for it: what is the last line of ` +
      `${join(scratch.repo, "sample.txt")}? Do not read the file yourself. Reply with that line only.`;
    const command = [detected.path, ...driver.promptArgs(prompt), ...driver.liveArgs(scratch)];
    const finished = await run(command, {
      cwd: scratch.repo,
      env: { ...env, ...detected.env },
      timeoutSeconds: TIMEOUT_SECONDS,
    });
    const recorded = driver.recordedModel(finished, scratch, env);
    if (!recorded) {
      return { fixture, failure: `live run: ${exitProblem(finished) ?? "no answer of a worker was recorded"}` };
    }
    const seen = { worker_model_resolved: recorded, model_verification_source: driver.recordedModelSource, live: true };
    return { fixture: { ...fixture, ...seen }, failure: undefined };
  });
}
